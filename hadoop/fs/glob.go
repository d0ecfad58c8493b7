package fs

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/overlap"
)

// Glob describes the files and folders that a pattern matches, in the order of their paths. A pattern has *, ?, [a-c],
// [^a-c], {a,b/c} and \ to escape. Where nothing matches, a pattern with a wildcard gives no entries, and a plain path
// gives an error that is os.ErrNotExist.
func (c *Client) Glob(ctx context.Context, pattern Path) ([]Status, error) {
	alternatives, err := expandBraces(pattern.Path)
	if err != nil {
		return nil, err
	}
	var matches []Status
	plain := len(alternatives) == 1
	for _, alternative := range alternatives {
		found, wildcard, err := c.globOne(ctx, Path{pattern.Scheme, pattern.Authority, native().clean(alternative)})
		if err != nil {
			return nil, err
		}
		matches, plain = append(matches, found...), plain && !wildcard
	}
	if plain && len(matches) == 0 {
		return nil, exception.FileNotFound.Errorf("File %s does not exist", c.Qualify(pattern))
	}
	slices.SortStableFunc(matches, func(a, b Status) int { return strings.Compare(a.Path.Path, b.Path.Path) })
	return matches, nil
}

// globOne matches a pattern with no slash inside braces. Only parts with a wildcard cost a listing.
func (c *Client) globOne(ctx context.Context, pattern Path) (matches []Status, wildcard bool, err error) {
	start, rest := pattern, pattern.Path
	if start.Path = ""; pattern.IsAbs() {
		root := native().driveLength(rest) + 1
		start.Path, rest = rest[:root], rest[root:]
	}
	matches = []Status{{Path: c.Qualify(start)}}
	parts := strings.Split(rest, "/")
	for i, part := range parts {
		name, err := compileName(part)
		if err != nil {
			return nil, false, err
		}
		last := i == len(parts)-1
		wildcard = wildcard || name.wildcard != nil
		if name.wildcard == nil && !last {
			for i, folder := range matches {
				matches[i] = Status{Path: folder.Path.Join(name.literal)}
			}
			continue
		}
		var next []Status
		for found, err := range overlap.Map(matches, func(folder Status) ([]Status, error) {
			return c.globStep(ctx, folder.Path, name, last)
		}) {
			if err != nil && !errors.Is(err, os.ErrNotExist) {
				return nil, false, err
			}
			next = append(next, found...)
		}
		matches = next
	}
	return matches, wildcard, nil
}

func (c *Client) globStep(ctx context.Context, folder Path, name namePattern, last bool) ([]Status, error) {
	if name.wildcard == nil {
		status, err := c.Stat(ctx, folder.Join(name.literal))
		if err != nil {
			return nil, err
		}
		return []Status{status}, nil
	}
	entries, err := c.List(ctx, folder)
	return slices.DeleteFunc(entries, func(entry Status) bool {
		listedItself := entry.Path.Path == folder.Path
		return listedItself || !last && !entry.IsDir || !name.wildcard.MatchString(entry.Path.Name())
	}), err
}
