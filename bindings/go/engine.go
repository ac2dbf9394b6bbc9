package proofhouse

// #include <proofhouse/proofhouse.h>
import "C"

import (
	"context"
	"sync"
)

// A lifetime frees a library object once its owner has closed it and no call or child uses it.
type lifetime struct {
	mutex    sync.Mutex
	users    int
	isClosed bool
	free     func()
}

func (l *lifetime) change(users int, closes bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.users += users
	l.isClosed = l.isClosed || closes
	if l.isClosed && l.users == 0 && l.free != nil {
		l.free()
		l.free = nil
	}
}

// use keeps an object alive until the call ends.
func (c *call) use(l *lifetime, name string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.isClosed || l.free == nil {
		c.refuse(name + " is not open")
		return
	}
	l.users++
	c.atEnd(func() { l.change(-1, false) })
}

// Options are an engine's. The zero values are the defaults.
type Options struct {
	// Threads defaults to the cores that affinity and the cgroup allow.
	Threads uint32
	// Backend is a name such as "avx2" or "cuda:0". The default is "auto".
	Backend string
	// MemoryLimit is in bytes, for the whole process. A proof waits until it fits.
	MemoryLimit uint64
	// DeviceMemory is in bytes, for each GPU. The default is 85% of what is free.
	DeviceMemory uint64
	// ResidentKeys reads each open key into memory at its first proof, if the limit has room.
	ResidentKeys bool
	// PrecomputeMemory is the most bytes for precomputed points of circom keys that are in memory.
	PrecomputeMemory uint64
}

// Engine is a thread pool, a back end and a memory limit, which the C library calls a context.
type Engine struct {
	life    lifetime
	context *C.proofhouse_context
}

// NewEngine starts an engine. One is enough for a process.
func NewEngine(options Options) (*Engine, error) {
	c := begin(context.Background())
	defer c.end()
	given := C.proofhouse_options{
		size:              C.sizeof_proofhouse_options,
		threads:           C.uint(options.Threads),
		memory_limit:      C.uint64_t(options.MemoryLimit),
		device_memory:     C.uint64_t(options.DeviceMemory),
		resident_keys:     C.bool(options.ResidentKeys),
		precompute_memory: C.uint64_t(options.PrecomputeMemory),
	}
	if options.Backend != "" {
		given.backend = c.text(options.Backend)
	}
	var made *C.proofhouse_context
	if c.err != nil || !c.check(C.proofhouse_context_create_with(&made, &given, c.cause)) {
		return nil, c.err
	}
	return &Engine{lifetime{free: func() { C.proofhouse_context_destroy(made) }}, made}, nil
}

// Close stops the threads, once the engine's calls have ended and its keys and generators are closed.
func (e *Engine) Close() {
	e.life.change(0, true)
}

// adopt gives the function that frees a child of the engine, which stays alive until then.
func (e *Engine) adopt(free func()) func() {
	e.life.change(1, false)
	return func() {
		free()
		e.life.change(-1, false)
	}
}
