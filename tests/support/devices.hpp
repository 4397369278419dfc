// One test body runs on every device that WEFT_TEST_DEVICES lists, separated by spaces; by default, on the best.
// A device that cannot be opened fails its tests.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "weft/weft.hpp"

namespace weft::test {

const std::vector<std::string>& device_ids();
/// Stays open for the whole run.
Device open_device(const std::string& id);

class OnDevice : public testing::TestWithParam<std::string> {
 protected:
  void TearDown() override { device.wait(); }

  Device device = open_device(GetParam());
};

/// Succeeds if `action` throws exactly this kind of error, with each of the pieces in its message.
template <class Expected>
testing::AssertionResult throws(const std::function<void()>& action, const std::vector<std::string>& pieces);

}  // namespace weft::test

/// Declares a suite for TEST_P, whose tests see `device`.
#define WEFT_DEVICE_SUITE(Name)                  \
  class Name : public ::weft::test::OnDevice {}; \
  INSTANTIATE_TEST_SUITE_P(, Name, ::testing::ValuesIn(::weft::test::device_ids()))
