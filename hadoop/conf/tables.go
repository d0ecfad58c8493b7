package conf

import (
	_ "embed" // the tables
	"iter"
	"maps"
	"slices"
	"strings"
)

// table is lines of "key<TAB>rest", sorted by key. It is searched where it lies, so it costs nothing at start-up.
// scripts/ConfTables.java writes the tables.
type table string

//go:embed defaults.tsv
var defaultsTable table // rest: the initials of the files that have the key, "!" if final, a tab, the value

//go:embed deprecated.tsv
var deprecatedTable table // rest: the key's successors

//go:embed formerly.tsv
var formerlyTable table // rest: the key's deprecated names

func (t table) find(key string) (string, bool) {
	for rows := string(t); rows != ""; {
		start := strings.LastIndexByte(rows[:len(rows)/2], '\n') + 1
		line, after, _ := strings.Cut(rows[start:], "\n")
		name, rest, _ := strings.Cut(line, "\t")
		switch strings.Compare(key, name) {
		case 0:
			return rest, true
		case -1:
			rows = rows[:start]
		default:
			rows = after
		}
	}
	return "", false
}

// family is one pair of a defaults file and a site file, named by its initial.
type family byte

// readingOrder is the order in which a job client reads the families: each one's defaults, then its site file.
const readingOrder = "cmyh"

func (f family) siteFile() string {
	return strings.TrimSuffix(f.defaultsFile(), "default.xml") + "site.xml"
}

func (f family) defaultsFile() string {
	switch f {
	case 'm':
		return "mapred-default.xml"
	case 'y':
		return "yarn-default.xml"
	case 'h':
		return "hdfs-default.xml"
	}
	return "core-default.xml"
}

// defaultFamilies returns the initials of the defaults files that give a key a value, in reading order.
func defaultFamilies(key string) string {
	row, _ := defaultsTable.find(key)
	marks, _, _ := strings.Cut(row, "\t")
	return strings.TrimSuffix(marks, "!")
}

func defaultEntry(key string) (entry, bool) {
	row, ok := defaultsTable.find(key)
	if !ok {
		return entry{}, false
	}
	return parseDefault(row), true
}

func parseDefault(row string) entry {
	marks, value, _ := strings.Cut(row, "\t")
	families, final := strings.CutSuffix(marks, "!")
	return entry{
		value:     strings.ReplaceAll(value, "␊", "\n"),
		origin:    Origin{Source: family(families[len(families)-1]).defaultsFile()},
		final:     final,
		isDefault: true,
	}
}

// all yields every key that has a value, in order.
func (c *Conf) all() iter.Seq2[string, entry] {
	return func(yield func(string, entry) bool) {
		own := slices.Sorted(maps.Keys(c.entries))
		yieldOwn := func(key string) bool { return c.entries[key].absent || yield(key, c.entries[key]) }
		for line := range strings.Lines(string(defaultsTable)) {
			key, row, _ := strings.Cut(line[:len(line)-1], "\t")
			for ; len(own) > 0 && own[0] <= key; own = own[1:] {
				if !yieldOwn(own[0]) {
					return
				}
			}
			if _, replaced := c.entries[key]; !replaced && !yield(key, parseDefault(row)) {
				return
			}
		}
		for _, key := range own {
			if !yieldOwn(key) {
				return
			}
		}
	}
}

func currentNames(key string) []string {
	key = trim(key)
	if successors, ok := deprecatedTable.find(key); ok {
		return strings.Split(successors, ",")
	}
	return []string{key}
}

// DeprecatedNames returns the old names under which a key can also be read and set.
func DeprecatedNames(key string) []string {
	if names, ok := formerlyTable.find(key); ok {
		return strings.Split(names, ",")
	}
	return nil
}
