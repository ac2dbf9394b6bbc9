package proofhouse

// #include <proofhouse/proofhouse.h>
import "C"

import "fmt"

// Status says why a call failed. Test for one with errors.Is.
type Status int

// The library's statuses. Later releases may add some.
const (
	ErrInvalid     Status = C.PROOFHOUSE_INVALID   // The proof is invalid, or the witness unsatisfied.
	ErrBadInput    Status = C.PROOFHOUSE_BAD_INPUT // A file is malformed, mismatched or beyond a limit.
	ErrBadArgument Status = C.PROOFHOUSE_BAD_ARGUMENT
	ErrIO          Status = C.PROOFHOUSE_IO_ERROR
	ErrNoMemory    Status = C.PROOFHOUSE_NO_MEMORY
	ErrUnsafeKey   Status = C.PROOFHOUSE_UNSAFE_KEY // A proof under this key could reveal the witness.
	ErrDevice      Status = C.PROOFHOUSE_DEVICE_ERROR
)

var statusNames = map[Status]string{
	ErrInvalid:     "invalid proof or unsatisfied witness",
	ErrBadInput:    "bad input",
	ErrBadArgument: "bad argument",
	ErrIO:          "input or output error",
	ErrNoMemory:    "not enough memory",
	ErrUnsafeKey:   "unsafe key",
	ErrDevice:      "GPU error",
}

func (s Status) Error() string {
	if name, isKnown := statusNames[s]; isKnown {
		return name
	}
	return fmt.Sprintf("proofhouse status %d", int(s))
}

// Fault says whether trying again may help. Only the input's fault is final.
type Fault int

// Whose fault a failure of a Filecoin call was.
const (
	UnknownFault Fault = C.PROOFHOUSE_NO_FAULT
	InputFault   Fault = C.PROOFHOUSE_INPUT_FAULT
	KeyFault     Fault = C.PROOFHOUSE_KEY_FAULT
	MachineFault Fault = C.PROOFHOUSE_MACHINE_FAULT
)

// Error is a failure in the library. Its message names the file and the cause, and no witness value.
type Error struct {
	Status  Status
	Message string
	Fault   Fault
}

func (e *Error) Error() string {
	return e.Message
}

// Unwrap gives the status.
func (e *Error) Unwrap() error {
	return e.Status
}
