"""One module a command. Each names its help `GROUP` and defines `command`."""
