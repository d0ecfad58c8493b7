package keys

import (
	"math"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/javatext"
	"github.com/bobbin/bobbin/internal/record"
)

// Partitioner picks a key's reducer.
type Partitioner struct {
	// Count is the number of reducers.
	Count int
	hash  func(key []byte) int32
	fits  func(key []byte) error // nil if any key will do
}

// Of returns the number of the key's reducer.
func (p *Partitioner) Of(key []byte) (int, error) {
	if p.Count == 1 {
		return 0, nil
	}
	if p.fits != nil {
		if err := p.fits(key); err != nil {
			return 0, err
		}
	}
	return int(uint32(p.hash(key)&math.MaxInt32) % uint32(p.Count)), nil
}

// ReadPartitioner reads the job's partitioner. As in Hadoop, it does not matter which that is if there is one reducer.
func ReadPartitioner(job *conf.Conf, settings *conf.Reader, keyType record.Type, reducers int) (*Partitioner, error) {
	const lib = "org.apache.hadoop.mapred.lib."
	p := &Partitioner{Count: reducers, hash: keyType.Hash}
	switch class := settings.Trimmed("mapred.partitioner.class", lib+"HashPartitioner"); {
	case class == lib+"HashPartitioner", reducers == 1:
	case class == lib+"KeyFieldBasedPartitioner":
		p.hash = keyFieldHash(job, settings, keyType)
	case class != lib+"BinaryPartitioner":
		return nil, record.Unsupported("partitioner", class)
	case !keyType.Binary():
		return nil, record.CannotCast(keyType, "org.apache.hadoop.io.BinaryComparable")
	default:
		p.useBinary(settings)
	}
	return p, nil
}

func keyFieldHash(job *conf.Conf, settings *conf.Reader, keyType record.Type) func([]byte) int32 {
	f := readFields(settings, "mapreduce.partition.keypartitioner.options")
	if oldKey := "num.key.fields.for.partition"; job.IsSet(oldKey) {
		f.specs = nil
		if count := settings.Int(oldKey, 0); count > 0 {
			f.specs = []spec{{startField: 1, startChar: 1, endField: count}}
		}
	}
	return func(key []byte) int32 {
		if keyType != record.Text {
			key = keyType.AppendText(nil, key)
		}
		key = javatext.Decoded(key)
		if len(f.specs) == 0 {
			return javatext.Hash(key)
		}
		var hash int32
		for i := range f.specs {
			if start, end, ok := f.locate(key, &f.specs[i]); ok {
				hash = record.HashBytes(hash, key[start:max(start, end)])
			}
		}
		return hash
	}
}

// useBinary hashes the bytes between two offsets, which wrap around the key's length.
func (p *Partitioner) useBinary(settings *conf.Reader) {
	left := settings.Int("mapreduce.partition.binarypartitioner.left.offset", 0)
	right := settings.Int("mapreduce.partition.binarypartitioner.right.offset", -1)
	wrap := func(offset int, key []byte) int { return (offset + len(key)) % len(key) }
	p.fits = func(key []byte) error {
		if len(key) == 0 || wrap(left, key) < 0 && wrap(right, key) >= wrap(left, key) {
			return exception.IllegalArgument.Errorf("BinaryPartitioner: a key of %d bytes has no offset %d", len(key), left)
		}
		return nil
	}
	p.hash = func(key []byte) int32 {
		if start, last := wrap(left, key), wrap(right, key); start <= last {
			return record.HashBytes(1, key[start:last+1])
		}
		return 1
	}
}
