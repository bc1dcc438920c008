package main

import "runtime"

// heapFloor is never touched, so it takes no memory itself. The collector counts it, and so lets that much more
// garbage gather. The bot keeps only a few megabytes, and would otherwise collect after every few dozen writes.
// A higher GOGC would do the same, but would multiply what a large catalog takes too.
var heapFloor = make([]byte, 8<<20)

func init() { runtime.KeepAlive(heapFloor) }
