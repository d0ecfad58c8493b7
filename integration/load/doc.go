// Package load puts the emulator under the loads of docs/load.md. The ordinary tests run each at a tiny size, and
// scripts/load at a tenth and at full size. All of them read /proc, and so need Linux.
package load
