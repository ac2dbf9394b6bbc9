// Package proofhouse makes and verifies Groth16 proofs, for circom circuits and for Filecoin.
//
// An [Engine] owns the threads. Its keys and generators stay open across proofs, and goroutines may
// share all three. A call whose context ends returns that context's error.
package proofhouse

/*
#cgo pkg-config: proofhouse-static
#include <proofhouse/proofhouse.h>
#include <stdatomic.h>

static bool goes_on(void *is_cancelled, double fraction)
{
    (void)fraction;
    return !*(atomic_uint *)is_cancelled;
}

static proofhouse_monitor watch(void *is_cancelled)
{
    return (proofhouse_monitor){.progress = goes_on, .user = is_cancelled};
}
*/
import "C"

import (
	"context"
	"runtime"
	"sync/atomic"
	"unsafe"
)

// Version is that of the library.
func Version() string {
	return C.GoString(C.proofhouse_version())
}

// A call holds what one library call needs until its end method runs.
type call struct {
	ctx      context.Context
	pinner   runtime.Pinner
	monitor  *C.proofhouse_monitor
	cause    *C.proofhouse_error
	cleanups []func()
	// err is the first failure. After one, no later step may call the library.
	err error
}

func begin(ctx context.Context) *call {
	c := &call{ctx: ctx, cause: new(C.proofhouse_error), err: ctx.Err()}
	isCancelled := new(uint32)
	c.pinner.Pin(isCancelled)
	monitor := C.watch(unsafe.Pointer(isCancelled))
	c.monitor = &monitor
	stop := context.AfterFunc(ctx, func() { atomic.StoreUint32(isCancelled, 1) })
	c.atEnd(func() { stop() })
	return c
}

func (c *call) atEnd(cleanup func()) {
	c.cleanups = append(c.cleanups, cleanup)
}

func (c *call) end() {
	for i := len(c.cleanups) - 1; i >= 0; i-- {
		c.cleanups[i]()
	}
	c.pinner.Unpin()
}

func (c *call) refuse(message string) {
	if c.err == nil {
		c.err = &Error{Status: ErrBadArgument, Message: message}
	}
}

// check records a library call's result, and says whether it succeeded.
func (c *call) check(status C.proofhouse_status) bool {
	if status == C.PROOFHOUSE_CANCELLED && c.ctx.Err() != nil {
		c.err = c.ctx.Err()
	} else if status != C.PROOFHOUSE_OK {
		c.err = &Error{Status: Status(status), Message: C.GoString(&c.cause.message[0])}
	}
	return c.err == nil
}

func takeText(text *C.char) []byte {
	defer C.proofhouse_free(unsafe.Pointer(text))
	return []byte(C.GoString(text))
}

// copyBytes is C.GoBytes without its limit of 2 GiB.
func copyBytes(data unsafe.Pointer, size C.size_t) []byte {
	return append([]byte{}, unsafe.Slice((*byte)(data), size)...)
}
