# Simulated patients and model-written steps, frozen beside a model of format 2. Never regenerate these files.
format: 1
title: Format 2
description: Simulated.
data: patients.csv
id: id
target: diagnosis
holdout: [E39, E40]
components: {EMT: [ET, MT], PMT: [PT, MT]}
costs: {PT: {ET: 2}}
settings: {method: default, seed: 1, detail: 2, max_conditions: 3}
attributes:
  age: {kind: number, unit: years, description: Age}
  education: {kind: ordinal, values: [1, 2, 3, 4, 5]}
history:
  - derive: slow
    as: any(bradykinesia_left > 0, bradykinesia_right > 0)
    replaces: [bradykinesia_left, bradykinesia_right]
    fingerprint: {cases: 38, ids: h51fc57, columns: {age: h8680a4, sex: h9d7c6c, gait: ha47434, bradykinesia_left: h6af3b1,
          bradykinesia_right: he5a2e4, postural_tremor_up_left: heae30d, education: hc0215c, diagnosis: hba3dc6}}
  - argue: E2
    for: PMT
    because: [slow]
    despite: [sex]
    exactly: true
    always: true
    note: Slow.
    by: script
  - argue: E1
    because: [postural_tremor_up_left is high]
    hinted: [postural_tremor_up_left is high]
  - forbid: sex
    for: EMT
  - relabel: E30
    to: MT
  - skip: E31
  - retract: '5'
  - note: A remark.
  - probe: {bradykinesia_left: '1', age: '31'}
    verdict: wrong
    is: ET
    because: [age is low]
