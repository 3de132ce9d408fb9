"""The library on Pipecat's other WebSockets: /pipecat, /telnyx, /plivo, /exotel, /vonage."""

import argparse

import uvicorn
from fastapi import FastAPI, WebSocket
from library import attend
from serializers import transport_for

app = FastAPI()


@app.websocket("/{dialect}")
async def call(socket: WebSocket, dialect: str) -> None:
    await socket.accept()
    await attend(await transport_for(socket, dialect), has_rtvi=dialect == "pipecat")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=7860)
    uvicorn.run(app, port=parser.parse_args().port)
