// Every failure in Weft is one of these exceptions. The library never aborts.
#pragma once

#include <stdexcept>

namespace weft {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A call was refused before anything ran.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A kernel breaks a rule of the language. The message starts with the file and line.
class CompileError : public Error {
 public:
  using Error::Error;
};

/// A running kernel indexed out of range or failed a `check`. The device stays usable.
class KernelFault : public Error {
 public:
  using Error::Error;
};

/// The machine or the device lacks something, which the message names.
class Unsupported : public Error {
 public:
  using Error::Error;
};

/// An allocation failed. The device stays usable.
class OutOfMemory : public Error {
 public:
  using Error::Error;
};

/// The driver gave up on the device. Every later call on it throws this too.
class DeviceLost : public Error {
 public:
  using Error::Error;
};

}  // namespace weft
