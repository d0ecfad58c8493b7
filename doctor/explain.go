package doctor

import (
	"context"
	"errors"
	"slices"

	"github.com/bobbin/bobbin/hadoop/conf"
)

const errorSource = "the error"

// Explained is a failure with the findings about it.
type Explained struct {
	Err      error
	Findings Findings
}

// Error gives the failure and then the findings, without repeating it as their evidence.
func (e *Explained) Error() string {
	message := e.Err.Error()
	for _, f := range e.Findings {
		f.Evidence = slices.DeleteFunc(slices.Clone(f.Evidence), func(e Evidence) bool { return e.Source == errorSource })
		text := f.String()
		message += "\n" + text[:len(text)-1]
	}
	return message
}

// Unwrap returns the failure.
func (e *Explained) Unwrap() error { return e.Err }

// Explain returns err as an *Explained if its cause is a known one, and else as it is. The settings are those of the
// job or the client that failed. It opens no connection.
func Explain(err error, settings *conf.Conf) error {
	if _, done := errors.AsType[*Explained](err); done || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	shown := slices.DeleteFunc(Text(errorSource, err.Error()), func(f Finding) bool { return f.Severity != Error })
	if len(shown) == 0 {
		return err
	}
	// What the settings say of the same family is more exact: it has the file and the key.
	var traced Findings
	for _, f := range slices.Concat(Job(settings), site{settings}.clientSide()) {
		leadsAstray := site{settings}.onYARN() && f.Severity == Error && (f.ID == ConfigNotLoaded || f.ID == HAName) && (shown.has(WrongEndpoint) || shown.has(JobPaths))
		if shown.has(f.ID) || leadsAstray {
			f.Severity, f.weight = Error, max(f.weight, shown[0].weight)
			traced = append(traced, f)
		}
	}
	shown = slices.DeleteFunc(shown, func(s Finding) bool { return s.ID != WrongEndpoint && traced.has(s.ID) })
	return &Explained{Err: err, Findings: Merge(traced, shown)}
}
