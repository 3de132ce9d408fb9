"""One module a stack, named as its addresses start. Each holds a `STACK`."""
