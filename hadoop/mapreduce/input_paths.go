package mapreduce

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/overlap"
)

const (
	inputKey  = "mapreduce.input.fileinputformat.inputdir"
	outputKey = "mapreduce.output.fileoutputformat.outputdir"

	invalidInput exception.Class = "org.apache.hadoop.mapred.InvalidInputException"
)

// InputPaths returns a job's input paths and globs.
func InputPaths(job *conf.Conf) ([]fs.Path, error) {
	var paths []fs.Path
	for _, name := range splitEscaped(job.Get(inputKey)) {
		path, err := fs.ParsePath(name)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// splitEscaped cuts a list at the commas that no backslash protects.
func splitEscaped(list string) (items []string) {
	var item []byte
	for i := 0; i < len(list); i++ {
		switch {
		case list[i] == ',':
			items, item = append(items, string(item)), item[:0]
		case list[i] == '\\' && i+1 < len(list):
			i++
			fallthrough
		default:
			item = append(item, list[i])
		}
	}
	if len(item) > 0 {
		items = append(items, string(item))
	}
	return items
}

func escapeListItem(item string) string {
	return strings.ReplaceAll(strings.ReplaceAll(item, `\`, `\\`), ",", `\,`)
}

// listInput finds what FileInputFormat.listStatus finds. Unless recursive is set, that includes subfolders.
func listInput(ctx context.Context, files *fs.Client, patterns []fs.Path, recursive bool) ([]fs.Status, error) {
	if len(patterns) == 0 {
		return nil, exception.IO.Errorf("No input paths specified in job")
	}
	var found []fs.Status
	var problems []string
	for listed, err := range overlap.Map(patterns, func(pattern fs.Path) ([]fs.Status, error) {
		return listMatches(ctx, files, pattern, recursive)
	}) {
		if invalidInput.Matches(err) {
			problems = append(problems, exception.From(err).Message)
		} else if err != nil {
			return nil, err
		}
		found = append(found, listed...)
	}
	if problems != nil {
		return nil, invalidInput.Errorf("%s", strings.Join(problems, "\n"))
	}
	return found, nil
}

func listMatches(ctx context.Context, files *fs.Client, pattern fs.Path, recursive bool) (found []fs.Status, err error) {
	matches, err := files.Glob(ctx, pattern)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	if matches = slices.DeleteFunc(matches, hidden); len(matches) == 0 {
		return nil, invalidInput.Errorf("%s", noInput(pattern))
	}
	for listed, err := range overlap.Map(matches, func(match fs.Status) ([]fs.Status, error) {
		return appendLocated(ctx, files, nil, match.Path, recursive)
	}) {
		if err != nil {
			return nil, err
		}
		found = append(found, listed...)
	}
	return found, nil
}

func noInput(pattern fs.Path) string {
	if strings.ContainsAny(pattern.Path, "*?[{") {
		return "Input Pattern " + pattern.String() + " matches 0 files"
	}
	message := "Input path does not exist: " + pattern.String()
	if hidden(fs.Status{Path: pattern}) {
		message += " (a name that starts with _ or . is never input)"
	}
	return message
}

func appendLocated(ctx context.Context, files *fs.Client, found []fs.Status, path fs.Path, recursive bool) ([]fs.Status, error) {
	entries, err := files.ListLocated(ctx, path)
	for _, entry := range entries {
		switch {
		case err != nil:
			return nil, err
		case hidden(entry):
		case entry.IsDir && recursive:
			found, err = appendLocated(ctx, files, found, entry.Path, recursive)
		default:
			found = append(found, entry)
		}
	}
	return found, err
}

func hidden(file fs.Status) bool {
	name := file.Path.Name()
	return strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".")
}
