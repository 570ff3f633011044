"""Version 1 of the protocol: the .proto files and the code that `proto/generate.py` makes from them."""
