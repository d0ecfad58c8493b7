// Package pagecache lets large data reuse its own pages of the system's cache. Taking fresh pages evicts other files,
// and in a virtual machine it can be slower than the disk.
package pagecache
