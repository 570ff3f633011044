"""The contest's rules and permissions, with no transport in them. gRPC, the pages and the commands all call this.

A function that acts for someone takes a `Caller`, and checks the caller's rights itself. It says no by raising an
`ArenaError`: one of `refusals`, or a plain one for a request that makes no sense. Any thread may call it.
"""
