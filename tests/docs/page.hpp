// What the examples in the docs may take for granted. They run in a scratch folder.
#pragma once

#undef NDEBUG
#include <gtest/gtest.h>

#include <array>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <string>
#include <vector>

#include "weft/image.hpp"
#include "weft/weft.hpp"

using weft::Global, weft::Item, weft::Spec, weft::Val, weft::Var;

class Docs : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::create_directories(WEFT_SCRATCH_FOLDER);
    std::filesystem::current_path(WEFT_SCRATCH_FOLDER);
  }
  void TearDown() override { device.wait(); }

  weft::Device device = weft::Device::best();
};
