package submitter

import "time"

// OnSystem makes the client act as it does on another operating system.
func OnSystem(goos string) Option { return func(o *options) { o.goos = goos } }

// WithMasterTimeout shortens the wait for a master's reply.
func WithMasterTimeout(d time.Duration) Option { return func(o *options) { o.masterTimeout = d } }
