version: 2
updates:
  - package-ecosystem: github-actions
    # One group over the workflows and their templates, so that one pull request changes both.
    directories:
      - "/"
      - "/@TEMPLATES@"
      - "/@TEMPLATES@/recipes"
    schedule:
      interval: weekly
    cooldown:
      default-days: 7
    groups:
      actions:
        patterns: ["*"]
