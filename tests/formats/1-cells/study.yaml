# Simulated patients and model-written steps, frozen in format 1. Never regenerate these files.
# An abml study: where the table is, what its columns mean, and every step taken. Edit it freely;
# abml only adds steps at the end, and never changes the table.
format: 1
data: patients.csv  # relative to this file
target: dx
id: id

# These 7 cases, drawn at random within each class, are sealed. Nothing below was inferred from
# them, and only evaluation reads them.
holdout: [P3, P5, P12, P19, P21, P35, P44]

# Conditions that can occur together, each with the classes that have it.
# components: {first: [A, both], second: [B, both]}

# The learner's parameters, such as max_conditions: 4.
settings: {seed: 0}

# The kinds were inferred, so check them: number, category, ordinal (values from lowest to highest)
# or ignore. Each may also have a `unit` and a `description`.
# To let rules use a column that is kept out, change `ignore` to number or category.
attributes:
  glucose: {kind: number}
  crp: {kind: number}
  geno: {kind: ignore}  # kept out: it is always `Aa`
  smoker: {kind: category, values: [x]}
  dose: {kind: category, values: [5 mg, 10 mg, 20 mg]}

# Marks of the unsealed cases, so that a changed table is reported and not silently relearned.
# Delete them if you change the table or the holdout on purpose.
fingerprint:
  cases: 41
  ids: h1e268f
  columns: {glucose: h59fdc5, crp: h0d91df, smoker: hd043d2, dose: hbfdf59, dx: hcdc584,
    geno: hf0bf3f}

# The steps, in order. `abml refine` adds them, or type them yourself, as in:
#   - argue: CASE
#     for: CLASS
#     because: [NAME is high, NAME = VALUE]
history:
  - argue: P1
    because: [glucose is high]
  - argue: P2
    because: [crp is missing]
  - argue: P4
    because: [smoker is missing, dose]

