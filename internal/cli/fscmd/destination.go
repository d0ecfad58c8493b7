package fscmd

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
)

// cutDestination takes the last argument, or the working directory if there is only a source.
func cutDestination(args []string) (sources []string, destination string) {
	if len(args) < 2 {
		return args, "."
	}
	return args[:len(args)-1], args[len(args)-1]
}

// remoteDestination may be a pattern, which must match once.
func (s *shell) remoteDestination(arg string) (item, error) {
	items, err := s.expand(arg)
	switch {
	case err != nil:
		return item{}, err
	case len(items) == 0:
		return item{}, item{shown: arg}.fail(noSuchFile)
	case len(items) > 1:
		return item{}, item{shown: arg}.fail("Too many matches")
	}
	return items[0], nil
}

// eachTarget visits each source with the path that it is to have, by the rules of CommandWithDestination.
func (s *shell) eachTarget(sources []item, destination item, visit func(source, target item) error) error {
	switch {
	case len(sources) > 1 && !destination.exists:
		return destination.fail(noSuchFile)
	case len(sources) > 1 && !destination.IsDir:
		return destination.fail(isNotDirectory)
	case destination.exists && !destination.IsDir && !s.options.has("f"):
		return destination.fail(fileExists)
	case !destination.exists:
		if err := s.requireParent(destination); err != nil {
			return err
		}
	}
	s.eachIn(s.boundFor(destination, sources), existing(func(source item) error {
		target, err := s.targetOf(source.Path.Name(), destination)
		switch {
		case err != nil:
			return err
		case !source.IsDir || !source.Path.Contains(target.Path):
			return visit(source, target)
		case target.Path.Contains(source.Path):
			return errIdentical(source, target)
		}
		return fmt.Errorf("`%s' to `%s': is a subdirectory of itself", source.shown, target.shown)
	}))
	return nil
}

// boundFor yields sources, and reads ahead where writing to the destination cannot change them.
func (s *shell) boundFor(destination item, sources []item) iter.Seq[item] {
	if destination.Path.IsLocal() {
		return s.withData(sources)
	}
	return slices.Values(sources)
}

func (s *shell) targetOf(name string, destination item) (item, error) {
	switch {
	case destination.IsDir:
		return s.child(destination, name)
	case destination.namesFolder():
		return item{}, destination.fail(noSuchFile)
	}
	return destination, nil
}

func errIdentical(source, target item) error {
	return fmt.Errorf("`%s' to `%s': are identical", source.shown, target.Path)
}

func (s *shell) mv(args []string) error {
	sources, last := cutDestination(args)
	destination, err := s.remoteDestination(last)
	if err != nil {
		return err
	}
	return s.eachTarget(s.expandAll(sources), destination, func(source, target item) error {
		switch {
		case !s.files.SameFileSystem(source.Path, target.Path):
			return source.fail("Does not match target filesystem")
		case target.exists:
			return target.fail(fileExists)
		}
		err := s.files.Rename(s.ctx, source.Path, target.Path)
		if err == nil || errors.Is(err, os.ErrPermission) {
			return err
		}
		return source.fail("Input/output error: " + err.Error())
	})
}
