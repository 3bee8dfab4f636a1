//go:build !linux

package main

// dataLimit finds no cap, as only Linux counts the heap against one.
func dataLimit() (bytes int64, capped bool) { return 0, false }
