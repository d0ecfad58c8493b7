package doctor

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/textfile"
)

const (
	maxPiece     = 256 << 10 // a longer line is read in overlapping pieces
	reach        = 600       // how far from its phrase a symptom's pattern looks
	evidenceSize = 300
	maxHosts     = 64
)

// Log examines the output of any client, or a container's log, in bounded memory. The name goes into the evidence.
// Trouble that the job then got over is a warning. A log that is not text is an error.
func Log(ctx context.Context, name string, log io.Reader) (Findings, error) {
	s := newScan()
	if err := s.read(ctx, name, log); err != nil {
		return nil, err
	}
	findings := s.findings()
	if len(findings) == 0 && s.startsWithNUL {
		return nil, fmt.Errorf("%s: %w", name, textfile.ErrNUL)
	}
	return findings, nil
}

// Text is Log for a message at hand, such as an error's text or an application's diagnostics.
func Text(name, text string) Findings {
	s := newScan()
	s.readText(name, text)
	return s.findings()
}

func (s *scan) readText(name, text string) {
	_ = s.read(context.Background(), name, strings.NewReader(text)) // neither can fail
}

// symptom is something that a line of a log can show.
type symptom struct {
	phrases []string // any of them, at least four bytes each
	pattern string   // if not empty, it must match near the phrase; its groups are the details
	explain func(sighting) Finding
	note    func(*scan, sighting) // instead of explain: the line is context for other symptoms
	clue    clue                  // instead of explain: the first such line is kept, or its pattern's first group
	waiting bool                  // it stops mattering once the application leaves the queue
}

// sighting is a line that showed a symptom.
type sighting struct {
	*scan
	evidence Evidence
	groups   []string
	order    int
	fate     fate
}

type fate int

const (
	open fate = iota
	fatal
	survived
)

// scan is what has been learnt from one or more logs.
type scan struct {
	seen          map[*matcher]*sighting
	clues         map[clue]Evidence
	hostHasPort   map[string]bool // of the hdfs:// URIs seen
	sightings     int
	outcome       fate // the latest that a line told of
	startsWithNUL bool // one of the first two lines has a NUL byte
}

func newScan() *scan {
	return &scan{seen: map[*matcher]*sighting{}, clues: map[clue]Evidence{}, hostHasPort: map[string]bool{}}
}

type matcher struct {
	symptom
	regexp func() *regexp.Regexp
}

type trigger struct {
	phrase  []byte
	matcher *matcher
}

// phraseIndex finds all phrases in one pass, by a hash of their first four bytes.
type phraseIndex struct {
	slots  [1 << 16]uint16
	chains [][]trigger
}

func hash(text []byte) uint16 { return uint16(binary.LittleEndian.Uint32(text) * 2654435761 >> 16) }

var phrases = sync.OnceValue(func() *phraseIndex {
	index := &phraseIndex{chains: [][]trigger{nil}}
	for _, s := range slices.Concat(contextSymptoms(), clientSymptoms(), loginSymptoms(), storageSymptoms(), schedulerSymptoms(), containerSymptoms(), classSymptoms()) {
		m := &matcher{symptom: s, regexp: sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(s.pattern) })}
		for _, phrase := range s.phrases {
			slot := &index.slots[hash([]byte(phrase))]
			if *slot == 0 {
				*slot = uint16(len(index.chains))
				index.chains = append(index.chains, nil)
			}
			index.chains[*slot] = append(index.chains[*slot], trigger{[]byte(phrase), m})
		}
	}
	return index
})

var colours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`) })

func (s *scan) read(ctx context.Context, name string, log io.Reader) error {
	pieces := bufio.NewScanner(textfile.NewReader(log))
	pieces.Buffer(nil, maxPiece)
	pieces.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, '\n'); end >= 0 {
			return end + 1, data[:end+1], nil
		}
		if len(data) == maxPiece {
			return maxPiece - 2*reach, data, nil
		}
		return bufio.ScanLines(data, atEOF)
	})
	for line := 1; pieces.Scan(); {
		if err := ctx.Err(); err != nil {
			return err
		}
		piece, whole := bytes.CutSuffix(pieces.Bytes(), []byte("\n"))
		piece = bytes.TrimSuffix(piece, []byte("\r"))
		if line <= 2 && bytes.IndexByte(piece, 0) >= 0 {
			s.startsWithNUL = true
		}
		if bytes.IndexByte(piece, 0x1b) >= 0 {
			piece = colours().ReplaceAll(piece, nil)
		}
		for len(piece) > 0 {
			var part []byte
			part, piece = cutAtCR(piece)
			s.examine(part, Evidence{Source: name, Line: line})
		}
		if whole {
			line++
		}
	}
	return pieces.Err()
}

// cutAtCR parts a line where a terminal would start it anew. A CR before a colon or a quote stays: it ends the name of a
// command in an error about a script with CRLF.
func cutAtCR(line []byte) (part, rest []byte) {
	for at := 0; ; {
		i := bytes.IndexByte(line[at:], '\r')
		if i < 0 {
			return line, nil
		}
		if at += i + 1; at == len(line) || !strings.ContainsRune(`:'"`, rune(line[at])) {
			return line[:at-1], line[at:]
		}
	}
}

func (s *scan) examine(line []byte, where Evidence) {
	index := phrases()
	for i := 0; i+4 <= len(line); i++ {
		slot := index.slots[hash(line[i:])]
		if slot == 0 {
			continue
		}
		for _, t := range index.chains[slot] {
			if bytes.HasPrefix(line[i:], t.phrase) {
				s.match(t.matcher, line, i, where)
			}
		}
	}
}

func (s *scan) match(m *matcher, line []byte, at int, where Evidence) {
	if earlier := s.seen[m]; earlier != nil && earlier.fate != survived {
		return
	}
	if m.clue != noClue && s.has(m.clue) {
		return
	}
	found := sighting{scan: s, evidence: where, order: s.sightings}
	near := string(line[max(0, at-reach):min(len(line), at+reach)])
	if m.pattern != "" {
		if found.groups = m.regexp().FindStringSubmatch(near); found.groups == nil {
			return
		}
	}
	if m.note != nil {
		m.note(s, found)
		return
	}
	found.evidence.Text = excerpt(line, at)
	if m.clue == noClue {
		s.seen[m] = &found
		s.sightings++
		return
	}
	if len(found.groups) > 1 {
		found.evidence.Text = found.groups[1]
	}
	s.clues[m.clue] = found.evidence
}

// excerpt masks before it cuts, or the cut could part a secret from its name.
func excerpt(line []byte, at int) string {
	before, after := conf.MaskText(string(line[:at])), conf.MaskText(string(line[at:]))
	if len(before) > evidenceSize/2 {
		before = "…" + before[len(before)-evidenceSize/2:]
	}
	if len(after) > evidenceSize {
		after = after[:evidenceSize] + "…"
	}
	return strings.ToValidUTF8(before+after, "")
}

// settle gives every open sighting its fate.
func (s *scan) settle(outcome fate) {
	for _, seen := range s.seen {
		if seen.fate == open {
			seen.fate = outcome
		}
	}
	s.outcome = outcome
}

func (s *scan) leaveQueue() {
	for m := range s.seen {
		if m.waiting {
			delete(s.seen, m)
		}
	}
}

// findings gives each family's best finding.
func (s *scan) findings() Findings {
	var all Findings
	for _, m := range slices.SortedFunc(maps.Keys(s.seen), func(a, b *matcher) int { return s.seen[a].order - s.seen[b].order }) {
		seen := s.seen[m]
		f := m.explain(*seen)
		f.Evidence = slices.Insert(f.Evidence, 0, seen.evidence)
		if seen.fate == survived || s.outcome == survived && f.weight <= vague {
			f = f.warning()
		}
		all = append(all, f)
	}
	best := Findings{}
	for _, f := range Merge(slices.DeleteFunc(all, func(f Finding) bool { return f.ID == "" })) {
		if !best.has(f.ID) {
			best = append(best, f)
		}
	}
	return best
}
