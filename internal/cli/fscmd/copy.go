package fscmd

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/bobbin/bobbin/hadoop/fs"
)

// copier is -put, -get, -cp and -moveFromLocal.
type copier struct {
	*shell
	preserve     string // letters of "topax"
	removeSource bool
	threads      errgroup.Group
	parallel     bool
}

func (s *shell) put(args []string) error { return (&copier{shell: s}).fromLocal(args) }

func (s *shell) moveFromLocal(args []string) error {
	return (&copier{shell: s, removeSource: true}).fromLocal(args)
}

func (c *copier) fromLocal(args []string) error {
	names, last := cutDestination(args)
	destination, err := c.remoteDestination(last)
	if err != nil {
		return err
	}
	if len(names) == 1 && names[0] == "-" {
		target, err := c.targetOf("-", destination)
		if err != nil {
			return err
		}
		return c.store(target, c.pour(c.standardInput(), target, -1))
	}
	var sources []item
	for _, name := range names {
		source, err := c.local(name)
		if c.report(err); err == nil {
			sources = append(sources, source)
		}
	}
	return c.copyAll(sources, destination)
}

func (s *shell) get(args []string) error { return s.copyFromPatterns(args, s.local) }

func (s *shell) cp(args []string) error { return s.copyFromPatterns(args, s.remoteDestination) }

func (s *shell) copyFromPatterns(args []string, findDestination func(string) (item, error)) error {
	sources, last := cutDestination(args)
	destination, err := findDestination(last)
	if err != nil {
		return err
	}
	return (&copier{shell: s}).copyAll(s.expandAll(sources), destination)
}

func (c *copier) copyAll(sources []item, destination item) error {
	if c.options.has("p") {
		c.preserve = cmp.Or(strings.ToLower(c.options["p"]), "top")
	}
	if unknown := strings.Trim(c.preserve, "topax"); unknown != "" {
		return misusef("No attribute for %s", unknown[:1])
	}
	threads, err := strconv.Atoi(cmp.Or(c.options["t"], "1"))
	if err != nil {
		return misusef("For input string: %q", c.options["t"])
	}
	c.parallel = threads > 1
	c.threads.SetLimit(max(threads, 1))
	defer c.settle()
	taken := map[fs.Path]bool{}
	return c.eachTarget(sources, destination, func(source, target item) error {
		if taken[target.Path] && c.removeSource { // even under -f, or the earlier source would be nowhere
			return target.fail(fileExists)
		}
		if taken[target.Path] { // by a source of the same name, whose copy may be under way
			c.settle()
			if target, err = c.lookUp(target.Path, target.shown); err != nil {
				return err
			}
		}
		taken[target.Path] = true
		return c.copy(source, target)
	})
}

// settle waits for the copies that are under way, which report their own failures.
func (c *copier) settle() { _ = c.threads.Wait() }

func (c *copier) copy(source, target item) error {
	switch {
	case c.removeSource && target.IsDir:
		return target.fail(fileExists)
	case source.IsDir:
		return c.copyFolder(source, target)
	case (c.removeSource || c.options.has("d")) && sameFile(source, target): // either would destroy the file
		return errIdentical(source, target)
	case c.options.has("f") && source.Path.IsLocal() && sameFile(source, target): // a rewrite would only lose its mode and links
		return nil
	case !c.parallel:
		return c.copyFile(source, target)
	}
	c.threads.Go(func() error {
		c.report(c.copyFile(source, target))
		return nil
	})
	return nil
}

func sameFile(a, b item) bool {
	if !a.Path.IsLocal() || !b.Path.IsLocal() {
		return a.Path.Contains(b.Path)
	}
	first, firstErr := os.Stat(a.Path.OSPath())
	second, secondErr := os.Stat(b.Path.OSPath())
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// mayBeSameFile also allows for one HDFS under two names.
func mayBeSameFile(a, b item) bool {
	if a.Path.IsLocal() || b.Path.IsLocal() {
		return sameFile(a, b)
	}
	return a.Path.Path == b.Path.Path
}

func isLink(local item) bool {
	_, err := os.Readlink(local.Path.OSPath())
	return err == nil
}

func (c *copier) copyFolder(source, target item) error {
	if target.exists && !target.IsDir {
		return target.fail(isNotDirectory)
	}
	entries, err := c.entries(source)
	if err != nil {
		return err
	}
	if !target.exists {
		if err := c.files.Mkdirs(c.ctx, target.Path, 0); err != nil {
			return err
		}
	}
	below := c
	if c.removeSource && isLink(source) { // only the link goes, not what it leads to
		below = &copier{shell: c.shell, preserve: c.preserve}
	}
	c.eachIn(c.boundFor(target, entries), func(entry item) error {
		child, err := c.child(target, entry.Path.Name())
		if err != nil {
			return err
		}
		return below.copy(entry, child)
	})
	if c.preserve != "" {
		c.settle() // or a late file would change the folder's time
	}
	return c.finish(source, target)
}

func (c *copier) copyFile(source, target item) error {
	return c.reading(func(_ item, file fs.File) error {
		if err := c.store(target, c.pour(file, target, source.Length), source); err != nil {
			return err
		}
		file.Close() // Windows deletes no open file
		return c.finish(source, target)
	})(source)
}

// finish follows a copy that has succeeded.
func (c *copier) finish(source, target item) error {
	for _, attribute := range "topax" {
		if strings.ContainsRune(c.preserve, attribute) {
			if err := c.copyAttribute(attribute, source, target.Path); err != nil {
				return err
			}
		}
	}
	if c.removeSource {
		if err := c.files.Delete(c.ctx, source.Path, false); err != nil {
			return fmt.Errorf("remove `%s': %w", source.shown, err)
		}
	}
	return nil
}

func (c *copier) copyAttribute(attribute rune, source item, target fs.Path) error {
	switch attribute {
	case 't':
		return c.files.SetTimes(c.ctx, target, source.ModTime, source.AccessTime)
	case 'o':
		return c.files.SetOwner(c.ctx, target, source.Owner, source.Group)
	case 'x':
		attributes, err := c.files.XAttrs(c.ctx, source.Path)
		for name, value := range attributes {
			err = cmp.Or(err, c.files.SetXAttr(c.ctx, target, name, value))
		}
		return err
	}
	err := c.files.SetPermission(c.ctx, target, source.Permission)
	if err != nil || attribute != 'a' || !source.HasACL {
		return err
	}
	entries, err := c.files.ACL(c.ctx, source.Status)
	if err != nil {
		return err
	}
	return c.files.ChangeACL(c.ctx, target, fs.ACLSet, entries...)
}
