template:
  bootstrap: 5
reference:
  - title: Data
    contents: [as_state_sequences, count_transitions, as_transition_counts, count_query]
  - title: Making chains
    contents: [markov_chain, markov_schedule, random_walk_chain, random_chain, state_labels, reverse_chain, rescale_chain]
  - title: Fitting and inference
    contents: [fit_chain, logLik.markov_fit, select_order, test_order, uncertainty, estimate_path, log_probability]
  - title: Forecasts and simulation
    contents: [transition_matrix, subset_cells, state_probabilities, predict.markov_chain, fill_gaps, simulate.markov_chain, lattice_walk]
  - title: Analysis
    contents:
      - communicating_classes
      - stationary_distribution
      - hitting_probability
      - absorption_probability
      - passage_times
      - expected_visits
      - removal_effects
      - chain_spectrum
      - mixing_time
  - title: Rain
    contents: [read_rain, wet_days, spell_lengths, fit_rain, simulate.rain_generator, validate_rain, fort_collins]
  - title: Pictures, options and limits
    contents: [plots, fastmarkov-package]
