"""One module per command or group of commands.

Each has `register(app)`, and imports anything heavy inside the command, so that `arena --help` stays quick.
"""
