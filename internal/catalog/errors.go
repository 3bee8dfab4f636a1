package catalog

import (
	"errors"
	"fmt"
)

// A Code is the class of an error, as clients see it in extensions.code.
type Code string

// The codes that Precept's own errors carry.
const (
	Unauthenticated Code = "UNAUTHENTICATED"
	Forbidden       Code = "FORBIDDEN"
	NotFound        Code = "NOT_FOUND"
	AlreadyExists   Code = "ALREADY_EXISTS"
	BadInput        Code = "BAD_USER_INPUT"
	Conflict        Code = "CONFLICT"
	PolicyViolation Code = "POLICY_VIOLATION"
	LimitExceeded   Code = "LIMIT_EXCEEDED"
	Unavailable     Code = "UNAVAILABLE"
	Internal        Code = "INTERNAL_SERVER_ERROR"
)

// An Error is safe to show to the caller. Any other error is internal.
type Error struct {
	Code    Code
	Message string // what is wrong, with which value, and what to do

	Problems []Problem // all that is wrong with a document, if it is about one
}

// A Problem is one thing that is wrong with a document.
type Problem struct {
	Pointer string `json:"pointer"` // a JSON Pointer to the value
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error with a formatted message.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// At says where in some input an error was found, and keeps its code. It passes nil.
func At(err error, format string, args ...any) error {
	if coded, ok := errors.AsType[*Error](err); ok {
		return Errorf(coded.Code, "%s: %v", fmt.Sprintf(format, args...), err)
	}
	return err
}

// CodeOf returns the code of the Error that err wraps, or Internal.
func CodeOf(err error) Code {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.Code
	}
	return Internal
}
