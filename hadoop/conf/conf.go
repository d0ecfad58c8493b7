// Package conf reads and writes Hadoop's configuration as org.apache.hadoop.conf.Configuration does: built-in
// defaults, site files, ${variables}, final values, XInclude and deprecated keys. It knows where each value came from.
package conf

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Conf is a set of keys and values on top of Hadoop's defaults. Any number of goroutines may read or clone it at
// once; changing it takes sole use.
type Conf struct {
	entries map[string]entry // only what differs from the built-in defaults
	lost    []Override
	dir     string
	files   []string
	environ []string // nil: the process's own

	hideEnvironment bool // see Masked
}

type entry struct {
	value     string
	origin    Origin
	final     bool
	byHand    bool // files that are added later do not replace it
	absent    bool // unset, or made final without a value
	isDefault bool
}

// Origin says where a value came from: a file and a line, the name of a defaults file, or what SetFrom was told.
type Origin struct {
	Source string `json:"source"`
	Line   int    `json:"line,omitempty"`
}

// String gives "source:line", or the source alone.
func (o Origin) String() string {
	if o.Line == 0 {
		return o.Source
	}
	return o.Source + ":" + strconv.Itoa(o.Line)
}

// Override is a value that a file gives and that does not take effect.
type Override struct {
	Key    string
	Value  string
	Origin Origin
	By     Origin // of the value that won over it
	// ByDefault is true if a built-in default won, because the key is in a site file that is read too early.
	ByDefault bool
	// ByFinal is true if an earlier, final value won.
	ByFinal bool
}

// New returns Hadoop's defaults.
func New() *Conf { return &Conf{entries: map[string]entry{}} }

// FromMap returns Hadoop's defaults with the given keys set.
func FromMap(values map[string]string) *Conf {
	c := New()
	for _, key := range slices.Sorted(maps.Keys(values)) {
		c.Set(key, values[key])
	}
	return c
}

// Clone returns a copy that can be changed on its own.
func (c *Conf) Clone() *Conf {
	clone := *c
	clone.entries = maps.Clone(c.entries)
	clone.lost, clone.files = slices.Clip(c.lost), slices.Clip(c.files)
	return &clone
}

// Dir returns the folder of site files that c was loaded from, or "".
func (c *Conf) Dir() string { return c.dir }

// Files returns the files that were read, in order, without those that they include.
func (c *Conf) Files() []string { return slices.Clone(c.files) }

// Get returns a key's value with its variables expanded, or "" if it has none. A value whose variables never finish
// expanding comes back as written; Lookup and Reader report it.
func (c *Conf) Get(key string) string {
	value, _, _ := c.Lookup(key)
	return value
}

// Lookup returns a key's value with its variables expanded, and whether it has one.
func (c *Conf) Lookup(key string) (value string, ok bool, err error) {
	e, ok := c.find(key)
	if !ok {
		return "", false, nil
	}
	if value, err = c.expand(e.value); err != nil {
		return e.value, true, &ValueError{Key: key, Value: e.value, Origin: e.origin, Err: err, secret: c.IsSecret(key)}
	}
	return value, true, nil
}

// Raw returns a key's value as it was written, and whether it has one.
func (c *Conf) Raw(key string) (string, bool) {
	e, ok := c.find(key)
	return e.value, ok
}

// Origin returns where a key's value came from. It is zero for a key without a value.
func (c *Conf) Origin(key string) Origin {
	if e, ok := c.find(key); ok {
		return e.origin
	}
	return Origin{}
}

// IsSet reports whether a key has a value that is not just Hadoop's default.
func (c *Conf) IsSet(key string) bool {
	e, ok := c.find(key)
	return ok && !e.isDefault
}

// IsFinal reports whether files that are added later cannot change a key.
func (c *Conf) IsFinal(key string) bool {
	e, _ := c.find(key)
	return e.final
}

// Set gives a key a value. As in Hadoop, it wins over final values and over files that are added later.
func (c *Conf) Set(key, value string) { c.SetFrom(key, value, "programmatically") }

// SetFrom is Set with the origin to report, such as "-D".
func (c *Conf) SetFrom(key, value, origin string) {
	for _, name := range currentNames(key) {
		old, _ := c.findCurrent(name)
		c.put(name, entry{value: value, origin: Origin{Source: origin}, final: old.final, byHand: true})
	}
}

// Unset takes a key's value away, a default one too.
func (c *Conf) Unset(key string) {
	for _, name := range currentNames(key) {
		old, _ := c.findCurrent(name)
		c.put(name, entry{absent: true, final: old.final})
	}
}

// Keys returns every key that has a value, defaults included, sorted and under its current name.
func (c *Conf) Keys() []string {
	keys := make([]string, 0, len(defaultsTable)/64+len(c.entries))
	for key := range c.all() {
		keys = append(keys, key)
	}
	return keys
}

// SetKeys returns the sorted keys for which IsSet is true.
func (c *Conf) SetKeys() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.entries)), func(key string) bool { return !c.IsSet(key) })
}

// Overrides returns the values in files that lost to another value, in the order that they lost.
func (c *Conf) Overrides() []Override { return slices.Clone(c.lost) }

func (c *Conf) put(key string, e entry) {
	if c.entries == nil {
		c.entries = map[string]entry{}
	}
	c.entries[key] = e
}

// find looks a key up under any of its names. Of several successors, Hadoop reads the last.
func (c *Conf) find(key string) (entry, bool) {
	key = trim(key)
	if e, ok := c.entries[key]; ok {
		return e, !e.absent
	}
	if successors, ok := deprecatedTable.find(key); ok {
		key = successors[strings.LastIndexByte(successors, ',')+1:]
	}
	return c.findCurrent(key)
}

func (c *Conf) findCurrent(key string) (entry, bool) {
	if e, ok := c.entries[key]; ok {
		return e, !e.absent
	}
	return defaultEntry(key)
}

// trim is Java's String.trim.
func trim(s string) string { return strings.TrimFunc(s, func(r rune) bool { return r <= ' ' }) }
