paths:
  '**/*.yml':
    ignore:
      # GitHub supports concurrency.queue, which actionlint 1.7.12 predates.
      - unexpected key "queue" for "concurrency" section
