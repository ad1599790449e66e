#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>

#include "core/fields.hpp"

// Between Python's values and Json. JSON text would lose infinite fitness, and paths that are not
// UTF-8.
namespace ecga::python {

namespace nb = nanobind;

inline nb::object checked(PyObject* made) {
  if (made == nullptr) {
    throw nb::python_error();
  }
  return nb::steal(made);
}

inline nb::object to_python(const Json& json) {
  switch (json.type()) {
    case Json::value_t::object: {
      nb::dict fields;
      for (auto field = json.begin(); field != json.end(); ++field) {
        fields[field.key().c_str()] = to_python(field.value());
      }
      return fields;
    }
    case Json::value_t::array: {
      nb::list items;
      for (const Json& item : json) {
        items.append(to_python(item));
      }
      return items;
    }
    case Json::value_t::string:
      return checked(PyUnicode_DecodeFSDefault(json.get_ref<const std::string&>().c_str()));
    case Json::value_t::boolean:
      return nb::cast(json.get<bool>());
    case Json::value_t::number_integer:
      return nb::cast(json.get<std::int64_t>());
    case Json::value_t::number_unsigned:
      return nb::cast(json.get<std::uint64_t>());
    case Json::value_t::number_float:
      return nb::cast(json.get<double>());
    default:
      return nb::none();
  }
}

/// For the values that ecga._options.plain() gives.
inline Json to_json(nb::handle value) {
  if (value.is_none()) {
    return nullptr;
  }
  if (nb::isinstance<nb::bool_>(value)) {
    return nb::cast<bool>(value);
  }
  if (nb::isinstance<nb::int_>(value)) {
    std::uint64_t natural = 0;
    return nb::try_cast(value, natural) ? Json(natural) : Json(nb::cast<std::int64_t>(value));
  }
  if (nb::isinstance<nb::float_>(value)) {
    return nb::cast<double>(value);
  }
  if (nb::isinstance<nb::str>(value)) {
    const auto bytes = nb::borrow<nb::bytes>(checked(PyUnicode_EncodeFSDefault(value.ptr())));
    return std::string(bytes.c_str(), bytes.size());
  }
  if (nb::isinstance<nb::dict>(value)) {
    Json fields = Json::object();
    for (const auto [name, field] : nb::borrow<nb::dict>(value)) {
      fields[nb::str(name).c_str()] = to_json(field);
    }
    return fields;
  }
  Json items = Json::array();
  for (const nb::handle item : value) {
    items.push_back(to_json(item));
  }
  return items;
}

}  // namespace ecga::python
