package fscmd

import (
	"fmt"
	"strconv"
	"time"

	"github.com/bobbin/bobbin/hadoop/fs"
)

func (s *shell) mkdir(args []string) error {
	parents := s.options.has("p")
	s.eachItem(s.expandAll(args), func(it item) error {
		switch {
		case it.exists && !it.IsDir:
			return it.fail(isNotDirectory)
		case it.exists && !parents:
			return it.fail(fileExists)
		case it.exists:
			return nil
		case !parents:
			if exists, err := s.files.Exists(s.ctx, it.Path.Parent()); err != nil {
				return err
			} else if !exists {
				return item{shown: it.Path.Parent().String()}.fail(noSuchFile)
			}
		}
		return s.files.Mkdirs(s.ctx, it.Path, 0)
	})
	return nil
}

func (s *shell) touchz(args []string) error {
	s.eachItem(s.expandAll(args), fileOnly(func(it item) error {
		if it.Length != 0 {
			return it.fail("Not a zero-length file")
		} else if !it.exists {
			if err := s.requireParent(it); err != nil {
				return err
			}
		}
		return s.files.WriteFile(s.ctx, it.Path, nil, fs.CreateOptions{Overwrite: true})
	}))
	return nil
}

func (s *shell) touch(args []string) (err error) {
	when := time.Now()
	if s.options.has("t") {
		if when, err = time.ParseInLocation("20060102:150405", s.options["t"], time.Local); err != nil {
			return misusef("Unable to parse the specified timestamp %s. The expected format is yyyyMMdd:HHmmss", s.options["t"])
		}
	}
	modified, accessed := when, when
	if s.options.has("a") && !s.options.has("m") {
		modified = time.Time{}
	} else if s.options.has("m") && !s.options.has("a") {
		accessed = time.Time{}
	}
	s.eachItem(s.expandAll(args), func(it item) error {
		if !it.exists {
			if err := s.requireParent(it); err != nil || s.options.has("c") {
				return err
			}
			if err := s.files.WriteFile(s.ctx, it.Path, nil, fs.CreateOptions{}); err != nil || !s.options.has("t") {
				return err
			}
		}
		return s.files.SetTimes(s.ctx, it.Path, modified, accessed)
	})
	return nil
}

func (s *shell) truncate(args []string) error {
	length, err := strconv.ParseInt(args[0], 10, 64)
	if err != nil {
		return misusef("Illegal length, a non-negative integer expected: %s", args[0])
	} else if length < 0 {
		return misusef("length must be >= 0")
	}
	var pending []item
	s.eachItem(s.expandAll(args[1:]), existing(fileOnly(func(it item) error {
		if length > it.Length {
			return misusef("Cannot truncate to a larger file size. Current size: %d, truncate size: %d.", it.Length, length)
		}
		switch done, err := s.files.Truncate(s.ctx, it.Path, length); {
		case err != nil:
			return err
		case done:
			s.printf("Truncated %s to length: %d\n", it.shown, length)
		case s.options.has("w"):
			pending = append(pending, it)
		default:
			s.printf("Truncating %s to length: %d. Wait for block recovery to complete before further updating this file.\n", it.shown, length)
		}
		return nil
	})))
	s.eachItem(pending, func(it item) error { return s.awaitLength(it, length) })
	return nil
}

func (s *shell) awaitLength(it item, length int64) error {
	s.printf("Waiting for %s ...\n", it.shown)
	err := s.await(func() (bool, error) {
		status, err := s.files.Stat(s.ctx, it.Path)
		return status.Length == length, err
	})
	if err == nil {
		s.printf("Truncated %s to length: %d\n", it.shown, length)
	}
	return err
}

func (s *shell) concat(args []string) error {
	items := s.expandAll(args)
	if s.failed || s.stopped() {
		return nil
	} else if len(items) < 3 {
		return fmt.Errorf("The number of source paths is less than 2. %s", concatUsage)
	}
	paths := make([]fs.Path, len(items))
	for i, it := range items {
		if paths[i] = it.Path; !it.exists || it.IsDir {
			return fmt.Errorf("%s does not exist or is not file.", it.Path)
		}
	}
	return s.files.Concat(s.ctx, paths[0], paths[1:]...)
}
