"""WebRTC calls, on aiortc."""
