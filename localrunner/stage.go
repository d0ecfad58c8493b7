package localrunner

import (
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/record"
	"github.com/bobbin/bobbin/localrunner/internal/builtin"
	"github.com/bobbin/bobbin/localrunner/internal/pipe"
)

// stage is a mapper, a combiner or a reducer: a command, or else a class of Hadoop's library.
type stage[Input any] struct {
	command *pipe.Command
	class   builtin.Stage[Input]
	each    func(Input, record.Sink) error
}

func readMapper(settings *conf.Reader, lines bool) (s stage[record.Source], err error) {
	s.each = record.Each
	class, wantedRunner := settings.Trimmed("mapred.mapper.class", builtin.IdentityMapper), mapred+"MapRunner"
	if class == streaming+"PipeMapper" {
		wantedRunner = streaming + "PipeMapRunner"
		s.command, err = pipe.Read(settings, "map", lines)
	} else {
		s.class, err = builtin.Mapper(class, settings, lines)
	}
	if runner := settings.Trimmed("mapred.map.runner.class", mapred+"MapRunner"); err == nil && runner != wantedRunner {
		err = record.Unsupported("mapper", class+" under the map runner "+runner)
	}
	return s, err
}

// readReducer reads the class of a role: reducer or combiner.
func readReducer(settings *conf.Reader, role string) (s stage[record.Groups], err error) {
	s.each = record.EachValue
	class := settings.Trimmed("mapred."+role+".class", builtin.IdentityReducer)
	if step, piped := map[string]string{streaming + "PipeReducer": "reduce", streaming + "PipeCombiner": "combine"}[class]; piped {
		if command := settings.String("stream."+step+".streamprocessor", "NONE"); command != "NONE" {
			s.command, err = pipe.Read(settings, step, false)
			return s, err
		}
		class = builtin.IdentityReducer
	}
	s.class, err = builtin.Reducer(role, class, settings)
	return s, err
}

// output is the types that the stage emits for input of the given types.
func (s *stage[Input]) output(in record.Types) record.Types {
	if s.command != nil {
		return s.command.Output()
	}
	out, _ := s.class.Output(in) // run reports the error
	return out
}

func (s *stage[Input]) run(a *attempt, types record.Types, in Input, out record.Sink) error {
	if s.command != nil {
		task, err := a.commandTask()
		if err != nil {
			return err
		}
		return s.command.Run(a.ctx, task, types, func(stdin record.Sink) error { return s.each(in, stdin) }, out)
	}
	if _, err := s.class.Output(types); err != nil {
		return s.each(in, unless(err, nil))
	}
	return s.class.Run(types, in, out)
}

// unless is out, or a sink that fails with err if there is one. Java notices a wrong type only when a record has it.
func unless(err error, out record.Sink) record.Sink {
	if err != nil {
		return func(_, _ []byte) error { return err }
	}
	return out
}
