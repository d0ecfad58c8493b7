// Package crcmath joins CRCs, for HDFS's COMPOSITE_CRC checksums.
package crcmath

// Join gives the CRC of two pieces of data, one after the other, from the CRC of each and the second one's length.
// The polynomial is crc32.IEEE or crc32.Castagnoli.
func Join(polynomial, first, second uint32, secondLength int64) uint32 {
	// Appending n bytes multiplies the first CRC by x^(8n). Bit 31 is the coefficient of x^0.
	for power := uint32(1 << (31 - 8)); secondLength > 0; secondLength >>= 1 {
		if secondLength&1 != 0 {
			first = multiply(polynomial, first, power)
		}
		power = multiply(polynomial, power, power)
	}
	return first ^ second
}

func multiply(polynomial, a, b uint32) (product uint32) {
	for ; a != 0; a <<= 1 {
		product ^= b * (a >> 31)
		b = b>>1 ^ polynomial*(b&1)
	}
	return product
}
