package fscmd

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bobbin/bobbin/hadoop/fs"
)

// size is a number, or under -h what TraditionalBinaryPrefix makes of it.
func (s *shell) size(n int64) string {
	if !s.options.has("h") {
		return strconv.FormatInt(n, 10)
	}
	return humanSize(n)
}

func humanSize(n int64) string {
	if n < 0 && n != math.MinInt64 {
		return "-" + humanSize(-n)
	} else if n < 1024 {
		return strconv.FormatInt(n, 10)
	}
	const prefixes = " KMGTPE"
	power := (bits.Len64(uint64(n)) - 1) / 10
	unit := int64(1) << (10 * power)
	if n%unit == 0 {
		return fmt.Sprintf("%d %c", n/unit, prefixes[power])
	}
	rounded := math.Round(float64(n)/float64(unit)*10) / 10 // Java rounds a half up
	if rounded >= 1024 {
		rounded, power = 1, power+1
	}
	return fmt.Sprintf("%.1f %c", rounded, prefixes[power])
}

// printTable aligns the first column to the left, and the others as rightAligned says.
func (s *shell) printTable(header []string, rows [][]string, rightAligned bool) {
	if len(rows) == 0 {
		return
	} else if header != nil {
		rows = append([][]string{header}, rows...)
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range rows {
		for i, cell := range row {
			if rightAligned && i > 0 {
				row[i] = fmt.Sprintf("%*s", widths[i], cell)
			} else if i < len(row)-1 {
				row[i] = fmt.Sprintf("%-*s", widths[i], cell)
			}
		}
		s.heading("%s\n", strings.Join(row, "  "))
	}
}

type summaryRecord struct {
	Path fs.Path `json:"path"`
	fs.Summary
}

// summarize leaves out what only snapshots hold, if asked to.
func (s *shell) summarize(it item, withoutSnapshots bool) (summaryRecord, error) {
	summary, err := s.files.Summarize(s.ctx, it.Path)
	if withoutSnapshots {
		summary.Directories -= summary.InSnapshots.Directories
		summary.Files -= summary.InSnapshots.Files
		summary.Length -= summary.InSnapshots.Length
		summary.SpaceConsumed -= summary.InSnapshots.SpaceConsumed
	}
	return summaryRecord{it.Path, summary}, err
}

func (s *shell) du(args []string) error {
	var header []string
	if s.options.has("v") {
		header = []string{"SIZE", "DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS", "FULL_PATH_NAME"}
	}
	var rows [][]string
	addRows := func(items []item) {
		ask := func(it item) (summaryRecord, error) { return s.summarize(it, s.options.has("x")) }
		askEach(s, items, ask, func(it item, summary summaryRecord) {
			s.records = append(s.records, summary)
			rows = append(rows, []string{s.size(summary.Length), s.size(summary.SpaceConsumed), it.shown})
		})
	}
	defer func() { s.printTable(header, rows, false) }()
	if s.options.has("s") {
		addRows(s.expandAll(orDefault(args, ".")))
		return nil
	}
	return s.each(orDefault(args, "."), func(it item) error {
		entries, err := []item{it}, error(nil)
		if it.IsDir {
			entries, err = s.entries(it)
		}
		addRows(entries)
		return err
	})
}

func (s *shell) df(args []string) error {
	var rows [][]string
	defer func() { s.printTable([]string{"Filesystem", "Size", "Used", "Available", "Use%"}, rows, true) }()
	return s.each(orDefault(args, "/"), func(it item) error {
		capacity, err := s.files.Capacity(s.ctx, it.Path)
		if err != nil {
			return err
		}
		name := it.Path.Scheme + "://" + it.Path.Authority
		s.records = append(s.records, struct {
			FileSystem string `json:"fileSystem"`
			fs.Capacity
		}{name, capacity})
		percent := fmt.Sprintf("%.0f%%", math.Round(100*float64(capacity.Used)/float64(capacity.Size)))
		rows = append(rows, []string{name, s.size(capacity.Size), s.size(capacity.Used), s.size(capacity.Available), percent})
		return nil
	})
}

// countColumn is one column of -count.
type countColumn struct {
	title string
	width int
	text  string
}

func (s *shell) count(args []string) error {
	quotas := s.options.has("q") || s.options.has("u")
	if quotas && s.options.has("x") {
		s.heading("q or u option is given, the -x option is ignored.\n")
	}
	if s.options.has("v") {
		for _, c := range s.countColumns(fs.Summary{}) {
			s.heading("%*s ", c.width, c.title)
		}
		s.heading("PATHNAME\n")
	}
	ask := func(it item) (summaryRecord, error) { return s.summarize(it, s.options.has("x") && !quotas) }
	askEach(s, s.expandAll(args), ask, func(it item, summary summaryRecord) {
		for _, c := range s.countColumns(summary.Summary) {
			s.heading("%*s ", c.width, c.text)
		}
		s.emit(summary, "%s\n", it.shown)
	})
	return nil
}

func (s *shell) countColumns(summary fs.Summary) (columns []countColumn) {
	if s.options.has("q") || s.options.has("u") {
		names, namesLeft := s.quota(summary.NameQuota, summary.Directories+summary.Files)
		space, spaceLeft := s.quota(summary.SpaceQuota, summary.SpaceConsumed)
		columns = []countColumn{{"QUOTA", 12, names}, {"REM_QUOTA", 15, namesLeft}, {"SPACE_QUOTA", 15, space}, {"REM_SPACE_QUOTA", 15, spaceLeft}}
	}
	if !s.options.has("u") {
		columns = append(columns, countColumn{"DIR_COUNT", 12, s.size(summary.Directories)},
			countColumn{"FILE_COUNT", 12, s.size(summary.Files)}, countColumn{"CONTENT_SIZE", 18, s.size(summary.Length)})
	}
	if policy := summary.ErasureCodingPolicy; s.options.has("e") {
		if policy != "Replicated" {
			policy = "EC:" + policy
		}
		columns = append(columns, countColumn{"ERASURECODING_POLICY", 20, policy})
	}
	if kept := summary.InSnapshots; s.options.has("s") {
		columns = append(columns, countColumn{"SNAPSHOT_LENGTH", 18, s.size(kept.Length)},
			countColumn{"SNAPSHOT_FILE_COUNT", 24, s.size(kept.Files)}, countColumn{"SNAPSHOT_DIR_COUNT", 24, s.size(kept.Directories)},
			countColumn{"SNAPSHOT_SPACE_CONSUMED", 28, s.size(kept.SpaceConsumed)})
	}
	return columns
}

func (s *shell) quota(quota, used int64) (limit, left string) {
	if quota < 0 {
		return "none", "inf"
	}
	return s.size(quota), s.size(quota - used)
}
