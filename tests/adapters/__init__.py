"""One module a backend. Its start() returns run(path, inputs), which returns the outputs."""
