package proofhouse

// #include <proofhouse/proofhouse.h>
// #include <stdlib.h>
import "C"

import (
	"strings"
	"unsafe"
)

// Input is a file, given by its path or as bytes.
type Input struct {
	path     string
	bytes    []byte
	isMemory bool
}

// File is the input at a path.
func File(path string) Input {
	return Input{path: path}
}

// Bytes is an input in memory. It must not change during the call that takes it.
func Bytes(data []byte) Input {
	return Input{bytes: data, isMemory: true}
}

func (in Input) isGiven() bool {
	return in.isMemory || in.path != ""
}

func (c *call) text(text string) *C.char {
	if strings.ContainsRune(text, 0) {
		c.refuse("a path or a name must not hold a zero byte")
	}
	made := C.CString(text)
	c.atEnd(func() { C.free(unsafe.Pointer(made)) })
	return made
}

// borrow lends an input to the library until the call ends. The name is for messages about bytes.
func (c *call) borrow(in Input, name string) C.proofhouse_input {
	if !in.isMemory {
		return C.proofhouse_file(c.text(in.path))
	}
	if len(in.bytes) == 0 {
		return C.proofhouse_bytes(c.text(name), nil, 0)
	}
	c.pinner.Pin(&in.bytes[0])
	return C.proofhouse_bytes(c.text(name), unsafe.Pointer(&in.bytes[0]), C.size_t(len(in.bytes)))
}

// keep is for an input that the library reads after the call. Free the copy when it is done.
func (c *call) keep(in Input, name string) (kept C.proofhouse_input, copied unsafe.Pointer) {
	kept = c.borrow(in, name)
	if len(in.bytes) > 0 {
		copied = C.CBytes(in.bytes)
		kept.bytes = copied
	}
	return kept, copied
}
