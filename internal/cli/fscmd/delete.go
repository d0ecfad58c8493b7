package fscmd

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"

	"github.com/bobbin/bobbin/hadoop/fs"
)

func (s *shell) rm(args []string) error {
	if !s.options.has("f") {
		return s.each(args, s.remove)
	}
	for _, arg := range args {
		items, err := s.expand(arg)
		s.report(err)
		s.eachItem(items, func(it item) error {
			if !it.exists {
				return nil
			}
			return s.remove(it)
		})
	}
	return nil
}

func (s *shell) remove(it item) error {
	recursive := s.options.has("r") || s.options.has("R")
	if it.IsDir && !recursive {
		return it.fail(isDirectory)
	}
	if !s.options.has("skipTrash") {
		switch moved, err := s.files.MoveToTrash(s.ctx, it.Path); {
		case err != nil:
			return fmt.Errorf("%w. Consider using -skipTrash option", err)
		case moved != fs.Path{}:
			fmt.Fprintf(s.errOut, "Moved: '%s' to trash at: %s\n", it.Path, moved)
			return nil
		}
	}
	if sure, err := s.confirmDeletion(it); !sure {
		return err
	}
	if err := s.files.Delete(s.ctx, it.Path, recursive); err != nil {
		return err
	}
	s.printf("Deleted %s\n", it.shown)
	return nil
}

// confirmDeletion asks, under -safely, before many files go.
func (s *shell) confirmDeletion(it item) (bool, error) {
	settings := s.site.Reader()
	limit := settings.Int64("hadoop.shell.safely.delete.limit.num.files", 100)
	if !s.options.has("safely") || limit <= 0 {
		return true, nil
	}
	summary, err := s.files.Summarize(s.ctx, it.Path)
	if err = cmp.Or(err, settings.Err()); err != nil || summary.Files <= limit {
		return err == nil, err
	}
	if s.answers == nil {
		s.answers = bufio.NewScanner(s.standardInput())
	}
	fmt.Fprintf(s.errOut, "Proceed deleting %d files? (Y or N) ", summary.Files)
	s.answers.Scan()
	if answer := strings.ToLower(strings.TrimSpace(s.answers.Text())); answer == "y" || answer == "yes" {
		return true, nil
	}
	fmt.Fprintln(s.errOut, "Delete aborted at user request.")
	return false, nil
}

func (s *shell) rmdir(args []string) error {
	return s.each(args, func(it item) error {
		if !it.IsDir {
			return it.fail(isNotDirectory)
		}
		switch entries, err := s.entries(it); {
		case err != nil:
			return err
		case len(entries) == 0:
			return s.files.Delete(s.ctx, it.Path, false)
		case s.options.has("-ignore-fail-on-non-empty"):
			return nil
		}
		return it.fail("Directory is not empty")
	})
}

func (s *shell) expunge([]string) error {
	root, err := fs.ParsePath(cmp.Or(s.options["fs"], "/"))
	if err != nil {
		return err
	}
	return s.files.Expunge(s.ctx, root, s.options.has("immediate"))
}
