"""Calls over a WebSocket, in the dialect of each carrier and platform."""
