"""A made-up library's telephone desk as a Pipecat pipeline, on any transport. All runs locally."""

import os
from pathlib import Path

from huggingface_hub import hf_hub_download
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.audio.vad.vad_analyzer import VADParams
from pipecat.frames.frames import (
    EndWorkerFrame,
    ExternalFunctionCallInProgressFrame,
    Frame,
    InputDTMFFrame,
    LLMMessagesAppendFrame,
    TranscriptionFrame,
    TTSSpeakFrame,
)
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.audio.vad_processor import VADProcessor
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.processors.frameworks.rtvi import (
    RTVIFunctionCallReportLevel,
    RTVIObserverParams,
    RTVIServerMessageFrame,
)
from pipecat.services.piper.tts import PiperTTSService
from pipecat.services.whisper.stt import WhisperSTTService
from pipecat.transports.base_transport import BaseTransport
from pipecat.workers.runner import WorkerRunner

GREETING = "Town library, this is the automated assistant."
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
hf_hub_download("rhasspy/piper-voices", f"{VOICE}.json")
VOICE_FILE = Path(hf_hub_download("rhasspy/piper-voices", VOICE))


class Desk(FrameProcessor):
    """Stands where a language model would."""

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, TranscriptionFrame):
            await self.answer(frame.text.lower())
        elif isinstance(frame, LLMMessagesAppendFrame):  # A line that the caller typed.
            await self.answer(frame.messages[-1]["content"].lower())
        elif isinstance(frame, InputDTMFFrame):
            await self.answer("open" if frame.button.value == "1" else "")
        else:
            await self.push_frame(frame, direction)

    async def answer(self, heard: str) -> None:
        if "open" in heard:
            lookup = ExternalFunctionCallInProgressFrame(
                function_name="look_up",
                tool_call_id=os.urandom(4).hex(),
                arguments={"what": "hours"},
            )
            await self.push_frame(lookup)
            await self.push_frame(RTVIServerMessageFrame(data={"intent": "hours"}))
            await self.push_frame(TTSSpeakFrame("We are open Monday to Friday."))
        elif "bye" in heard:
            await self.push_frame(TTSSpeakFrame("Thank you for calling."))
            await self.push_frame(EndWorkerFrame(), FrameDirection.UPSTREAM)
        else:
            await self.push_frame(TTSSpeakFrame("Sorry, I did not understand."))


async def attend(transport: BaseTransport, has_rtvi: bool) -> None:
    hearing = WhisperSTTService.Settings(model=os.environ.get("WHISPER_MODEL", "base"))
    speaking = PiperTTSService.Settings(voice=VOICE_FILE.stem)
    pipeline = Pipeline(
        [
            transport.input(),
            VADProcessor(vad_analyzer=SileroVADAnalyzer(params=VADParams(stop_secs=0.6))),
            WhisperSTTService(compute_type="int8", settings=hearing),
            Desk(),
            PiperTTSService(download_dir=VOICE_FILE.parent, settings=speaking),
            transport.output(),
        ]
    )
    # By default RTVI says that a tool was called, but not which, or with what.
    reports = RTVIObserverParams(function_call_report_level={"*": RTVIFunctionCallReportLevel.FULL})
    worker = PipelineWorker(pipeline, enable_rtvi=has_rtvi, rtvi_observer_params=reports)

    async def greet(*_: object) -> None:
        await worker.queue_frame(TTSSpeakFrame(GREETING))

    async def leave(*_: object) -> None:
        await worker.cancel()

    if has_rtvi:
        worker.rtvi.add_event_handler("on_client_ready", greet)
    else:
        transport.add_event_handler("on_client_connected", greet)
    transport.add_event_handler("on_client_disconnected", leave)
    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()
