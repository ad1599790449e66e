#include "solve/solve_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <ecga/error.hpp>
#include <limits>
#include <utility>

#include "core/length.hpp"
#include "loop/initial.hpp"
#include "problems/source/ready.hpp"
#include "solve/solve_search.hpp"

namespace ecga {
namespace {

/// What listing the groups may add to a stop.
constexpr double seconds_for_groups = 0.25;
/// For each solution to keep, a grey-box run scores this many neighbours of each best string.
constexpr std::size_t neighbours_per_kept = 64;
/// Of so short a string it scores all.
constexpr std::size_t most_bits_for_exact_keep = 16;
constexpr std::uint32_t least_gpu_replicas = 128;

/// Null if the problem's own scores serve.
std::unique_ptr<const Problem> ranked_for(const Problem& problem, const SolveOptions& options) {
  const auto* own = dynamic_cast<const solving::External*>(&problem);
  const bool has_own = own != nullptr && own->has_constraints();
  if (has_own && options.constraints) {
    throw InputError("the problem has constraints of its own");
  }
  return has_own || options.constraints || has_noise(options)
             ? std::make_unique<solving::Ranked>(problem, has_own || options.constraints)
             : nullptr;
}

/// The terms, unless the differences of their sums might overflow.
const TermList* usable_terms(const Problem& problem) {
  const Terms* offered = problem.terms();
  const TermList* terms = offered != nullptr ? &list_of(*offered) : nullptr;
  if (terms != nullptr && terms->length() != problem.length()) {
    throw InputError(fmt::format("the problem has {} bits, but its terms have {}", problem.length(),
                                 terms->length()));
  }
  return terms != nullptr && terms->reach() < 0x1p60 ? terms : nullptr;
}

/// `terms` is null for a black box.
std::uint32_t default_replicas(const Problem& problem, const TermList* terms, bool on_gpu) {
  const std::optional<Quadratic> sum =
      terms != nullptr ? solving::quadratic_of(*terms) : std::nullopt;
  return solving::default_replicas(sum ? &*sum : nullptr, problem.length(), on_gpu);
}

}  // namespace

std::optional<std::uint32_t> replicas_for(const Problem& problem, bool black_box,
                                          BackendKind backend) {
  const bool on_gpu = backend == BackendKind::cuda;
  if (const Quadratic* sum = solving::given_quadratic(problem, {.black_box = black_box})) {
    return solving::default_replicas(sum, problem.length(), on_gpu);
  }
  if (!black_box && maxsat_instance(problem) != nullptr) {
    return std::nullopt;
  }
  const TermList* terms =
      black_box || !problem.variables().are_bits() ? nullptr : usable_terms(problem);
  const bool may_breed = terms == nullptr ? solving::Evaluator::suits_gpu(problem.length())
                                          : solving::quadratic_of(*terms).has_value();
  return may_breed ? std::optional(default_replicas(problem, terms, on_gpu)) : std::nullopt;
}

SolveRun::SolveRun(Engine& engine, const Problem& problem, const SolveOptions& options)
    : SolveRun(engine, problem, options, ranked_for(problem, options)) {}

SolveRun::SolveRun(Engine& engine, const Problem& problem, const SolveOptions& options,
                   std::unique_ptr<const Problem> ranked)
    : OptimiserOf(checkpoint_format, goal_of(ranked ? *ranked : problem), options.stop,
                  options.seed),
      gpu_scope_(context_of(engine).enter()),
      problem_(problem),
      ranked_(std::move(ranked)),
      options_(options),
      gpu_is_there_(context_of(engine).on_gpu()) {
  check_length(problem.length());
  check_ranges(options);
  DeviceContext& device = context_of(engine);
  const TermInstance* maxsat = options.black_box || ranked_ ? nullptr : maxsat_instance(problem);
  const solving::MemoryShares memory = maxsat != nullptr
                                           ? solving::share_for_clauses(device, counts_of(*maxsat))
                                           : choose_terms(device);
  progress().grey_box = is_on_terms() || maxsat != nullptr;
  search_ = std::make_unique<Search>(device, goal(), rules(), progress(), memory, options_, maxsat);
  if (has_noise(options) && space().moves() == 0) {
    throw InputError("a noisy run needs a variable that is free to change");
  }
  search_->evaluator.wants_pause = [this] {
    return search_->context.generation > 0 && !search_->on_clauses && save_is_due();
  };
  start_terms(device);
  get_ready(problem, false);
  if (solving::Evaluator::suits_gpu(space().bits()) && device.on_gpu()) {
    get_ready(problem, true);
  }
}

SolveRun::~SolveRun() = default;

solving::MemoryShares SolveRun::choose_terms(const DeviceContext& device) {
  quadratic_ = solving::given_quadratic(problem_, options_);
  if (quadratic_ != nullptr) {
    replicas_ = options_.replicas.value_or(
        solving::default_replicas(quadratic_, problem_.length(), device.on_gpu()));
    return solving::share_for_quadratic(
        device, *quadratic_, replicas_,
        options_.fixed.empty() && !solving::is_huge(*quadratic_) ? 0 : 1);
  }
  const Variables variables = problem_.variables();
  const bool is_black_box =
      options_.black_box || ranked_ || !options_.fixed.empty() || !variables.are_bits();
  // Memory is checked before the terms are made, as far as the problem can tell their sizes.
  const auto* counted = dynamic_cast<const CountsTerms*>(&problem_);
  const std::optional<TermCounts> counts =
      counted != nullptr ? counted->term_counts() : std::nullopt;
  if (counts && !is_black_box) {
    static_cast<void>(solving::share_for_grey_box(device, *counts));
  }
  const solving::MemoryShares black_box =
      solving::share_for_black_box(device, counts.value_or(TermCounts{.length = variables.bits()}));
  terms_ = is_black_box ? nullptr : usable_terms(problem_);
  replicas_ = options_.replicas.value_or(default_replicas(problem_, terms_, device.on_gpu()));
  return terms_ != nullptr ? solving::share_for_grey_box(device, terms_->counts()) : black_box;
}

void SolveRun::start_terms(DeviceContext& device) {
  solving::TermSearch& search = search_->on_terms;
  search.replicas().count = replicas_;
  // The few replicas of a short black box would only wait for a GPU.
  const bool suits_gpu = is_on_terms() || replicas_ >= least_gpu_replicas;
  search.replicas().device = suits_gpu ? &device : nullptr;
  if (quadratic_ != nullptr) {
    const bool is_huge = solving::is_huge(*quadratic_);
    if (is_huge || !options_.fixed.empty()) {
      searched_ = solving::searchable(*quadratic_, options_.fixed);
    }
    search.set_quadratic(searched_ ? *searched_ : *quadratic_, !is_huge);
    search.restart(search.quadratic().counts().inputs);
  } else if (terms_ != nullptr) {
    search.set_terms(*terms_);
    search.restart(terms_->input_count());
  }
}

String SolveRun::with_fixed(const String& free_bits) const {
  String string(space().bits());
  for (std::size_t i = 0; i < free_bits.size(); ++i) {
    string[space().free()[i]] = free_bits[i];
  }
  for (const auto& [variable, value] : options_.fixed) {
    space().set(string, variable, value);
  }
  return string;
}

String SolveRun::without_fixed(const String& string) const {
  String free_bits(space().free().size());
  std::ranges::transform(space().free(), free_bits.begin(),
                         [&](std::uint32_t variable) { return string[variable]; });
  return free_bits;
}

void SolveRun::leave_out(std::string_view method) {
  if (is_on_terms() && method == "recombination") {
    search_->on_terms.replicas().recombines = false;
  } else {
    search_->on_clauses.value().leave_out(method);
  }
}

void SolveRun::prepare_start() {
  if (std::exchange(has_read_starts_, true)) {
    return;
  }
  try {
    search_->starts = space().take(read_initial(options_.initial, space().variables(),
                                                std::numeric_limits<std::uint32_t>::max()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("initial: {}", error.what()));
  }
}

bool SolveRun::step(const StopSignal& stop) {
  SolveProgress& progress = this->progress();
  const std::uint64_t number =
      progress.generations + (cut_short_ || progress.evaluations == 0 ? 0 : 1);
  search_->context.seed = progress.seed;
  search_->context.generation = number;
  search_->evaluator.begin(stop);
  search_->walk.begin();
  try {
    try_generation();
  } catch (const solving::Paused&) {
    search_->evaluator.roll_back();
    search_->roll_back_methods();
    return false;
  } catch (const Stopped&) {
    return cut_short();
  } catch (...) {
    if (cut_short()) {
      write_checkpoint();  // The evaluations before the failure may have been costly.
    }
    throw;
  }
  count_partial_evaluations();
  search_->commit();
  search_->starts.clear();
  progress.groups.clear();
  progress.unsatisfiable = has_proof() && progress.feasible == false;
  progress.generations = number;
  cut_short_ = false;
  return true;
}

void SolveRun::try_generation() {
  try {
    generation();
  } catch (const Stopped&) {
    if (has_noise(options_) && standing().evaluations > 0) {
      search_->race.publish_last();
    } else if (search_->on_clauses && search_->on_clauses->has_news()) {
      search_->evaluator.score_unfinished(search_->on_clauses->best_string());
    } else if (search_->on_terms.state().is_new && (space().is_plain() || is_on_terms())) {
      search_->evaluator.score_unfinished(with_fixed(search_->on_terms.best_string()));
    }
    throw;
  }
}

bool SolveRun::cut_short() {
  const std::uint64_t number = search_->context.generation;
  const bool has_scored = search_->evaluator.has_scored();
  if (has_scored) {
    // Now, while the methods still hold what this generation has learnt.
    progress().groups = standing().grey_box
                            ? Groups()
                            : groups(search_->evaluator.stop().after(seconds_for_groups));
    count_partial_evaluations();
    progress().generations = number;
    cut_short_ = number > 0;
  }
  // The first generation is over once a string is scored. The next scores any starts that are left.
  has_scored&& number == 0 ? void(search_->evaluator.commit()) : search_->evaluator.roll_back();
  search_->roll_back_methods();
  return has_scored;
}

void SolveRun::count_partial_evaluations() {
  if (search_->on_clauses) {
    progress().partial_evaluations += search_->on_clauses->take_flips();
  } else if (is_on_terms()) {
    progress().partial_evaluations = search_->on_terms.state().partial_evaluations;
  }
}

void SolveRun::generation() {
  solving::Context& context = search_->context;
  if (context.generation == 0 || !search_->starts.empty() ||
      (!standing().grey_box && search_->walk.best_string().empty())) {
    score_starts();
  }
  if (context.generation > 0 && search_->on_clauses) {
    search_clauses();
  } else if (context.generation > 0) {
    is_on_terms() ? search_terms() : search_->on_scores.advance();
  }
  if (has_noise(options_)) {
    search_->race.publish();
    search_->walk.follow_race();
  }
}

void SolveRun::score_starts() {
  solving::Evaluator& evaluator = search_->evaluator;
  Rng rng(standing().seed, Purpose::solve_probe, 0);
  std::vector<String> strings = search_->starts;
  while (strings.empty() || strings.size() % evaluator.workers() != 0) {
    strings.push_back(space().random(rng));
  }
  Trials trials;
  for (const String& string : strings) {
    trials.add(string, {}, 0, evaluator.store().key_of_string(string));
  }
  const std::vector<Score> scores = evaluator.score_alone(trials);
  if (has_noise(options_)) {
    search_->race.consider(trials, scores);
    search_->walk.follow_race();
  } else if (search_->on_clauses) {
    search_->on_clauses->start_from(std::move(strings));
  } else if (!is_on_terms()) {
    search_->walk.follow(trials, scores);
  } else if (!search_->starts.empty()) {
    search_->on_terms.state().best =
        without_fixed(strings[std::ranges::max_element(scores) - scores.begin()]);
  }
}

void SolveRun::search_terms() {
  solving::TermSearch& search = search_->on_terms;
  if (search.advance()) {
    score_found({with_fixed(search.best_string())});
  }
  if (options_.keep > 1) {
    Trials trials;
    for (String& string : search.runners_up) {
      string = with_fixed(string);
      trials.add(string, {});
    }
    static_cast<void>(search_->evaluator.score(trials));
  }
  search_->context.has_proof = search_->on_terms.state().proved;
}

void SolveRun::search_clauses() {
  solving::ClauseSearch& search = *search_->on_clauses;
  if (const std::vector<String> found = search.advance(); !found.empty()) {
    score_found(found);
  }
  search.confirm(maxsat_cost(problem_, standing().best_score));
  search_->context.has_proof = search.is_proved() ? 1 : 0;
}

void SolveRun::score_found(const std::vector<String>& strings) {
  Trials trials;
  for (const String& string : strings) {
    trials.add(string, {});
  }
  const std::vector<std::uint32_t>& free = space().free();
  if (options_.keep > 1 && free.size() <= most_bits_for_exact_keep) {
    std::vector<std::uint32_t> flips;
    for (std::uint32_t pattern = 1; pattern < 1U << free.size(); ++pattern) {
      flips.clear();
      for (std::uint32_t rest = pattern; rest != 0; rest &= rest - 1) {
        flips.push_back(free[std::countr_zero(rest)]);
      }
      trials.add(strings.front(), flips);
    }
  } else if (options_.keep > 1) {
    trials.add(strings.front(), free);  // For a cut it is as good.
    const std::vector<std::uint32_t> order = search_->context.rng().order(free.size());
    for (std::size_t i = 0; i < std::min(order.size(), neighbours_per_kept * options_.keep); ++i) {
      trials.add(strings.front(), {&free[order[i]], 1});
    }
  }
  static_cast<void>(search_->evaluator.score(trials));
}

const solving::Space& SolveRun::space() const { return search_->evaluator.space(); }

void SolveRun::set_asker(std::uint32_t workers) { search_->evaluator.set_asker(workers); }

void SolveRun::suggest(const String& string, bool is_start) {
  (is_start ? search_->starts : search_->walk.suggestions).push_back(string);
}

Score SolveRun::rank(Score own, std::span<const double> constraints) const {
  return ranked_ ? dynamic_cast<const solving::Ranked&>(*ranked_).rank(own, constraints) : own;
}

void SolveRun::preview(std::span<const std::pair<Score, std::string>> waiting,
                       const std::function<void(std::optional<StopReason>)>& look) {
  SolveProgress& progress = this->progress();
  const auto put_back = [&progress](SolveProgress* own) { progress = std::move(*own); };
  SolveProgress own = progress;
  const std::unique_ptr<SolveProgress, decltype(put_back)> restorer(&own, put_back);
  solving::Leaders leaders = search_->evaluator.leaders();
  for (const auto& [score, solution] : waiting) {
    if (progress.evaluations++ == 0 || (score > progress.best_score && !has_noise(options_))) {
      progress.best_score = score;
      solving::describe_best(*goal().problem, progress);
      progress.best_solution = solution;
    }
    if (!has_noise(options_) && leaders.wants(score)) {
      leaders.offer(score, solution);
    }
  }
  if (progress.evaluations == 0) {
    look(std::nullopt);
    return;
  }
  leaders.report(*goal().problem, progress);
  const bool is_sure = !has_noise(options_) || progress.standard_error;
  look(is_sure && solved().value_or(false) ? std::optional(StopReason::target)
                                           : limit_reached(rules(), spent()));
}

Spent SolveRun::spent() const {
  Spent spent = Optimiser::spent();
  spent.generations -= cut_short_ ? 1 : 0;
  return spent;
}

std::string_view SolveRun::method() const { return search_->context.activity; }

bool SolveRun::has_proof() const { return search_->context.has_proof != 0; }

std::optional<StopReason> SolveRun::exhausted() const {
  if (has_proof()) {
    return StopReason::converged;
  }
  // A grey-box run makes too few full evaluations for their limit to end it.
  const bool counts_evaluations = rules().max_evaluations && !standing().grey_box;
  if (is_anytime_ || rules().max_seconds || rules().max_generations || counts_evaluations) {
    return std::nullopt;
  }
  // The problem's own optimum may be out of reach of fixed variables or constraints.
  const bool has_target =
      rules().target || (solved().has_value() && options_.fixed.empty() && !options_.constraints);
  const bool seeks_target = has_target && !rules().max_evaluations &&
                            (standing().grey_box || search_->evaluator.has_varied());
  const bool has_stalled = search_->on_clauses ? search_->on_clauses->has_stalled()
                           : is_on_terms()     ? search_->on_terms.has_stalled()
                                               : search_->on_scores.has_stalled();
  return !seeks_target && has_stalled ? std::optional(StopReason::stalled) : std::nullopt;
}

Groups SolveRun::groups(const StopSignal& stop) const {
  try {
    if (search_->on_clauses) {
      return is_anytime_ ? Groups() : solving::groups_of(*maxsat_instance(problem_), stop);
    }
    if (quadratic_ != nullptr) {
      return solving::groups_of(*quadratic_, stop);
    }
    return terms_ != nullptr ? solving::groups_of(*terms_, stop) : search_->on_scores.groups(stop);
  } catch (const Stopped&) {
    return {};
  }
}

void SolveRun::finish(const StopSignal& stop) {
  if (standing().grey_box || !cut_short_) {
    progress().groups = groups(stop);
  }
  search_->evaluator.leaders().report(*goal().problem, progress());
  const solving::ReplicaPlan& plan = search_->on_terms.replicas();
  if (options_.replicas || plan.has_run != 0 || (is_on_terms() && search_->on_terms.breeds())) {
    progress().replicas = search_->on_clauses ? options_.replicas : plan.count;
  }
  progress().backend =
      plan.has_used_gpu || search_->evaluator.has_used_gpu() ? BackendKind::cuda : BackendKind::cpu;
}

SolveResult solve(Engine& engine, const Problem& problem, const SolveOptions& options,
                  const std::vector<SolveObserver>& observers,
                  const CheckpointOptions& checkpoints) {
  return SolveRun(engine, problem, options).complete(observers, checkpoints);
}

}  // namespace ecga
