#include "support/devices.hpp"

#include <cstdlib>
#include <iterator>
#include <map>
#include <sstream>

#include "weft/image_io.hpp"

namespace weft::test {
namespace {

/// Closes the devices while the driver and its layers are still loaded.
class OpenDevices : public testing::Environment {
 public:
  void TearDown() override { by_id.clear(); }
  std::map<std::string, Device> by_id;
};

auto* const open_devices = static_cast<OpenDevices*>(testing::AddGlobalTestEnvironment(new OpenDevices));

}  // namespace

const std::vector<std::string>& device_ids() {
  static const std::vector<std::string> ids = [] {
    const char* list = std::getenv("WEFT_TEST_DEVICES");
    std::istringstream words(list != nullptr ? list : "best");
    return std::vector<std::string>(std::istream_iterator<std::string>(words), {});
  }();
  return ids;
}

Device open_device(const std::string& id) {
  return open_devices->by_id.try_emplace(id, id == "best" ? Device::best() : Device::open(id)).first->second;
}

template <class Expected>
testing::AssertionResult throws(const std::function<void()>& action, const std::vector<std::string>& pieces) {
  try {
    action();
  } catch (const Expected& error) {
    for (const std::string& piece : pieces) {
      if (std::string_view(error.what()).contains(piece)) continue;
      return testing::AssertionFailure() << "no \"" << piece << "\" in: " << error.what();
    }
    return testing::AssertionSuccess() << error.what();
  } catch (const std::exception& error) {
    return testing::AssertionFailure() << "another kind of error: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

using Action = const std::function<void()>&;
using Pieces = const std::vector<std::string>&;
template testing::AssertionResult throws<InvalidArgument>(Action, Pieces);
template testing::AssertionResult throws<image::FileError>(Action, Pieces);
template testing::AssertionResult throws<CompileError>(Action, Pieces);
template testing::AssertionResult throws<KernelFault>(Action, Pieces);
template testing::AssertionResult throws<Unsupported>(Action, Pieces);
template testing::AssertionResult throws<OutOfMemory>(Action, Pieces);
template testing::AssertionResult throws<DeviceLost>(Action, Pieces);
template testing::AssertionResult throws<Error>(Action, Pieces);

}  // namespace weft::test
