#pragma once

#include <ecga/table.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "core/options.hpp"
#include "python/bindings/convert.hpp"

namespace ecga::python {

/// A dictionary of options. Each option that is left out keeps its default.
class Given {
 public:
  explicit Given(nb::handle options) : json_(to_json(options)) {}

  [[nodiscard]] Fields fields() const { return Fields::reading_some(json_); }
  void read(const OptionGroup& table) const { keep(fields(), table); }
  [[nodiscard]] bool has(const char* name) const { return json_.contains(name); }
  template <class T>
  [[nodiscard]] T get(std::string_view name, T value = {}) const {
    fields().keep(name, value);
    return value;
  }
  /// A struct with an option_table().
  template <class Options>
  [[nodiscard]] Options read() const {
    Options options;
    read(option_table(options));
    return options;
  }

  [[nodiscard]] std::vector<std::string> names(const char* name) const {
    return json_.value(name, std::vector<std::string>());
  }

  [[nodiscard]] Labels labels() const { return json_.value("labels", Labels()); }

 private:
  Json json_;
};

}  // namespace ecga::python
