# yaml-language-server: $schema=bridge.schema.json
# Copy this file to bridge.yaml, or let `ig-bridge init` write one.
# Both `npx cdk deploy` and `ig-bridge` read bridge.yaml. docs/settings.md lists every setting.
# Never put secrets here. On AWS, use `ig-bridge secret set`. On your own server, use bridge.env.

# The stack's name. Each bridge in one AWS account and region needs its own name.
# Do not change the name later: a new name starts an empty ledger.
name: discourse-instagram

forum:
  url: https://forum.example.com
  # The user of DISCOURSE_API_KEY. Without a key, the bridge reads the forum anonymously.
  # apiUsername: instagram-bridge
  # If uploads are served from another host:
  # mediaHosts: [cdn.example.com]

accounts:
  # The token of an account called "main" is the secret INSTAGRAM_TOKEN_MAIN.
  main:
    # The numeric id of the Instagram professional account.
    id: "17841400000000001"
    minGap: 15m
    dailyLimit: 25

# The first rule that matches a post decides.
# A new rule does not publish older posts, unless they get its tag later.
rules:
  - categories: [showcase]
    # How long a post waits, so that its author can still edit or delete it.
    delay: 5m
    # Each post waits until a person approves it.
    # approval: true

# A forum group whose members see, edit and approve posts in personal messages. Needs DISCOURSE_API_KEY.
# moderators: instagram-team
# The time zone of the times that the moderators type and read.
# timeZone: Europe/Berlin
