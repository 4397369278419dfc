#include "check.hpp"

#include <algorithm>
#include <cmath>

#include "image/checks.hpp"
#include "support/data.hpp"

namespace weft::test {
namespace {

template <class Body>
void with_sample_type(Type type, const Body& body) {
  if (type == Type::u8) return body(std::uint8_t{});
  if (type == Type::u16) return body(std::uint16_t{});
  return type == Type::f16 ? body(f16{}) : body(float{});
}

/// An image among random bytes.
class Surrounded {
 public:
  Surrounded(const Device& device, const Shape& shape, const Format& format)
      : shape_(shape),
        size_(format.type.size()),
        first_(format.odd ? 17 : 16),
        pitch_(((shape.row_samples() + 31) / 32 * 32) + (format.odd ? 1 : 0) + format.skew),
        bytes_(random_bits<std::uint8_t>((start_of(shape.height * shape.depth) + 64) * size_)),
        buffer_(device, bytes_),
        image_(buffer_.untyped().bitcast(format.type).slice(first_, (bytes_.size() / size_) - first_), shape, pitch_,
               shape.height + 1) {}

  const Image& image() const { return image_; }

  void write(const std::vector<double>& samples) {
    with_sample_type(image_.type(), [&]<class T>(T) {
      for (std::size_t i = 0; i < samples.size(); ++i) {
        const auto sample = static_cast<T>(samples[i]);
        std::memcpy(&bytes_[(start_of(i / shape_.row_samples()) + (i % shape_.row_samples())) * size_], &sample, size_);
      }
    });
    buffer_.write(bytes_);
  }

  testing::AssertionResult has_its_surroundings() const {
    std::vector<std::uint8_t> now = buffer_.to_vector();
    for (std::size_t row = 0; row < shape_.height * shape_.depth; ++row) {
      std::copy_n(&bytes_[start_of(row) * size_], shape_.row_samples() * size_, &now[start_of(row) * size_]);
    }
    return same_bytes(now, bytes_) << ", which is outside the image";
  }

 private:
  std::size_t start_of(std::size_t row) const { return first_ + ((row + (row / shape_.height)) * pitch_); }

  Shape shape_;
  std::size_t size_, first_, pitch_;
  std::vector<std::uint8_t> bytes_;
  Buffer<std::uint8_t> buffer_;
  Image image_;
};

}  // namespace

Input upload(const Device& device, const Picture& picture, const Format& format) {
  Surrounded memory(device, picture.shape, format);
  memory.write(picture.samples);
  const Image& image = memory.image();
  return {{image.samples().read_only(), image.shape(), image.pitch(), image.plane_rows()},
          {picture.shape, samples_of(image), picture.range}};
}

Input random_input(const Device& device, const Shape& shape, const Format& format) {
  const double white = format.type == Type::u16 ? 65535 : 255;
  return upload(device, {shape, random_reals<double>(shape.samples(), 0, white, shape.samples()), white}, format);
}

image::Weights random_weights(const image::Size& size) {
  return {size, random_reals<double>(size.width * size.height * size.depth, -1, 1)};
}

std::vector<double> samples_of(const Image& image) {
  std::vector<double> samples;
  with_sample_type(image.type(), [&]<class T>(T) {
    for (const T sample : image.to_vector<T>()) samples.push_back(static_cast<double>(sample));
  });
  return samples;
}

testing::AssertionResult matches(const Image& found, const Picture& wanted) {
  const Shape& shape = found.shape();
  if (shape != wanted.shape) return testing::AssertionFailure() << "the result is " << describe(shape);
  const Type type = found.type();
  const std::vector<double> samples = samples_of(found);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    double exact = wanted.samples[i];
    if (type.is_integer()) exact = std::clamp(exact, 0.0, std::exp2(type.bits()) - 1);
    const double rounding = type.is_integer() ? 0.5 : (type == Type::f16 ? std::abs(exact) * 0x1p-11 : 0);
    if (std::isnan(exact) ? std::isnan(samples[i]) : std::abs(samples[i] - exact) <= rounding + (1e-5 * wanted.range)) {
      continue;
    }
    return testing::AssertionFailure() << "in " << describe(shape) << " of " << type.name() << ", sample "
                                       << i % shape.row_samples() << " of row " << i / shape.row_samples() << " is "
                                       << samples[i] << ", not " << exact;
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult give(const std::vector<Chain>& chains, const std::vector<Picture>& wanted,
                              const Format& format) {
  std::vector<Surrounded> memory;
  std::vector<Image> results;
  for (const Chain& chain : chains)
    results.push_back(memory.emplace_back(chain.device(), chain.shape(), format).image());
  image::eval(chains, results);
  for (std::size_t i = 0; i < chains.size(); ++i) {
    if (auto outcome = matches(results[i], wanted[i]); !outcome) return outcome << " (result " << i << ")";
    if (auto outcome = memory[i].has_its_surroundings(); !outcome) return outcome;
  }
  return testing::AssertionSuccess();
}

std::uint64_t launches_in(const Device& device, FunctionRef<void()> work) {
  const std::uint64_t before = device.counters().launches;
  work();
  return device.counters().launches - before;
}

}  // namespace weft::test
