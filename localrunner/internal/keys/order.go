package keys

import (
	"bytes"
	"encoding/binary"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/record"
)

// Order is a sort order of keys. The zero value is that of their bytes.
type Order struct {
	fields  fields
	reverse bool
}

// ReadOrder reads the comparator that the setting names, for keys of the given type.
func ReadOrder(settings *conf.Reader, setting string, keyType record.Type) (*Order, error) {
	switch class := settings.Trimmed(setting, ""); {
	case class == "", class == keyType.Class()+"$Comparator":
		return &Order{}, nil
	case class == record.Long.Class()+"$DecreasingComparator" && keyType == record.Long:
		return &Order{reverse: true}, nil
	case class != "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator" && class != "org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator":
		return nil, record.Unsupported("comparator", class)
	case keyType != record.Text:
		return nil, record.Unsupported("comparator", class+" on keys of "+keyType.Class())
	}
	return &Order{fields: readFields(settings, "mapreduce.partition.keycomparator.options")}, nil
}

// Bytewise reports whether the order is that of the keys' bytes.
func (o *Order) Bytewise() bool { return len(o.fields.specs) == 0 && !o.reverse }

// Prefix is a number that orders keys as Compare does, except that different keys may share one.
func (o *Order) Prefix(key []byte) uint64 {
	if len(o.fields.specs) == 0 {
		return turned(BytePrefix(key), o.reverse)
	}
	s := &o.fields.specs[0]
	start, end, ok := o.fields.locate(key, s)
	switch {
	case !ok:
		return turned(0, s.reverse)
	case s.numeric:
		return turned(newNumber(key, start, end).prefix(), s.reverse)
	}
	return turned(BytePrefix(key[start:max(start, end)]), s.reverse)
}

func turned(prefix uint64, reverse bool) uint64 {
	if reverse {
		return ^prefix
	}
	return prefix
}

// Settles reports whether all keys with this prefix are equal.
func (o *Order) Settles(prefix uint64) bool { return byte(prefix) <= PrefixBytes && o.Bytewise() }

// PrefixBytes is the number of a key's bytes in a BytePrefix.
const PrefixBytes = 7

// BytePrefix holds a key's first seven bytes, and in its lowest byte the key's length, or 8 if it goes on.
func BytePrefix(key []byte) uint64 {
	if len(key) >= 8 {
		return binary.BigEndian.Uint64(key)&^0xff | 8
	}
	prefix := uint64(len(key))
	for i, b := range key {
		prefix |= uint64(b) << (56 - 8*uint(i))
	}
	return prefix
}

// Compare orders two keys.
func (o *Order) Compare(a, b []byte) int {
	if len(o.fields.specs) == 0 {
		return signed(bytes.Compare(a, b), o.reverse)
	}
	for i := range o.fields.specs {
		s := &o.fields.specs[i]
		aStart, aEnd, inA := o.fields.locate(a, s)
		bStart, bEnd, inB := o.fields.locate(b, s)
		var result int
		switch {
		case !inA && !inB: // Hadoop calls each the lesser, whatever the later fields hold
			return 0
		case !inA:
			result = -1
		case !inB:
			result = 1
		case s.numeric:
			result = compareNumbers(newNumber(a, aStart, aEnd), newNumber(b, bStart, bEnd))
		default:
			result = bytes.Compare(a[aStart:max(aStart, aEnd)], b[bStart:max(bStart, bEnd)])
		}
		if result != 0 {
			return signed(result, s.reverse)
		}
	}
	return 0
}

func signed(result int, reverse bool) int {
	if reverse {
		return -result
	}
	return result
}
