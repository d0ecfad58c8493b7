package submitter

// OnSystem makes the client act as it does on another operating system.
func OnSystem(goos string) Option { return func(o *options) { o.goos = goos } }
