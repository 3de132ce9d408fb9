"""The desk of a made-up doctors' surgery: Pipecat, Whisper, a language model, Piper and SQLite."""

import asyncio
import os
from pathlib import Path

from huggingface_hub import hf_hub_download
from local_model import language_model
from logbook import Logbook, note
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.audio.vad.vad_analyzer import VADParams
from pipecat.frames.frames import TTSSpeakFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
    UserTurnStoppedMessage,
)
from pipecat.processors.frameworks.rtvi import RTVIFunctionCallReportLevel, RTVIObserverParams
from pipecat.runner.run import main
from pipecat.runner.types import RunnerArguments
from pipecat.runner.utils import create_transport
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.services.piper.tts import PiperTTSService
from pipecat.services.whisper.stt import WhisperSTTService
from pipecat.transports.base_transport import TransportParams
from pipecat.turns.user_stop import SpeechTimeoutUserTurnStopStrategy
from pipecat.turns.user_turn_strategies import UserTurnStrategies
from pipecat.workers.runner import WorkerRunner
from records import book_visit, create_tables, order_refill

GREETING = "Mill Lane Surgery, this is the automated assistant. How can I help?"
PROMPT = Path(__file__).with_name("prompt.md")
TOOLS = [book_visit, order_refill]
STOP_SECS = 0.8
VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
hf_hub_download("rhasspy/piper-voices", f"{VOICE}.json")
VOICE_FILE = Path(hf_hub_download("rhasspy/piper-voices", VOICE))


def thinker() -> OpenAILLMService:
    settings = OpenAILLMService.Settings(
        model=os.environ.get("LLM_MODEL", "local"),
        system_instruction=PROMPT.read_text(encoding="utf-8"),
        temperature=0.2,
        max_tokens=80,
    )
    key = os.environ.get("LLM_KEY", "none")
    return OpenAILLMService(base_url=os.environ["LLM_URL"], api_key=key, settings=settings)


async def warm_up() -> None:
    """Has the model read its prompt, so that the first caller does not wait for that."""
    hello = [{"role": "assistant", "content": GREETING}, {"role": "user", "content": "Hello."}]
    await thinker().run_inference(LLMContext(hello, tools=TOOLS), max_tokens=1)


async def bot(arguments: RunnerArguments) -> None:
    note("answers")
    audio = TransportParams(audio_in_enabled=True, audio_out_enabled=True)
    transport = await create_transport(arguments, {"webrtc": lambda: audio})
    hearing = WhisperSTTService.Settings(model=os.environ.get("WHISPER_MODEL", "base"))
    speaking = PiperTTSService.Settings(voice=VOICE_FILE.stem)
    voice = PiperTTSService(download_dir=VOICE_FILE.parent, settings=speaking)
    listening = LLMUserAggregatorParams(
        vad_analyzer=SileroVADAnalyzer(params=VADParams(stop_secs=STOP_SECS)),
        user_turn_strategies=UserTurnStrategies(
            stop=[SpeechTimeoutUserTurnStopStrategy(user_speech_timeout=0.1)]
        ),
    )
    context = LLMContextAggregatorPair(LLMContext(tools=TOOLS), user_params=listening)
    pipeline = Pipeline(
        [
            transport.input(),
            WhisperSTTService(compute_type="int8", settings=hearing),
            context.user(),
            thinker(),
            voice,
            transport.output(),
            Logbook(),
            context.assistant(),
        ]
    )
    reports = RTVIObserverParams(function_call_report_level={"*": RTVIFunctionCallReportLevel.FULL})
    worker = PipelineWorker(pipeline, rtvi_observer_params=reports)

    @worker.rtvi.event_handler("on_client_ready")
    async def greet(*_: object) -> None:
        await worker.queue_frame(TTSSpeakFrame(GREETING))

    @context.user().event_handler("on_user_turn_stopped")
    async def heard(_: object, __: object, message: UserTurnStoppedMessage) -> None:
        note("heard", text=message.content)

    @transport.event_handler("on_client_disconnected")
    async def leave(*_: object) -> None:
        await worker.cancel()

    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()


if __name__ == "__main__":
    create_tables()
    with language_model() as url:
        os.environ["LLM_URL"] = url
        asyncio.run(warm_up())
        main()
