# yaml-language-server: $schema=bot.schema.json
#
# A start: change the API and the two tools into your own, or have them written
# by `bot import openapi`. `bot check` finds mistakes, and `bot chat` tries it out.
version: 1

assistant:
  name: Team assistant

# The bot is whole without a model. One adds free wording.
# models:
#   routing: {provider: openai, model: YOUR-MODEL, api_key_env: OPENAI_API_KEY}

roles:
  # Also slack:user:ID, slack:group:ID, discord:user:ID and discord:role:ID.
  # In `bot chat`, /as lead makes you this person.
  leads: [http:user:lead]

apis:
  tickets:
    base_url: ${{ env.API_URL }}
    auth: {type: bearer, token_env: API_TOKEN}

tools:
  # A read runs at once.
  list_tickets:
    title: List tickets
    description: List the open tickets.
    hints:
      - what is still open?
    request:
      api: tickets
      method: GET
      path: /tickets

  # A write shows its exact request, and waits for approval.
  create_ticket:
    title: Create a ticket
    description: Create a new ticket.
    hints:
      - report a problem
    input:
      type: object
      properties:
        subject: {type: string, maxLength: 200}
        priority: {type: string, enum: [normal, urgent]}
      required: [subject, priority]
    request:
      api: tickets
      method: POST
      path: /tickets
      body:
        subject: ${{ args.subject }}
        priority: ${{ args.priority }}
    approval:
      summary: Create the ticket "${{ args.subject }}"
      # Where no rule holds, the person who asked approves.
      requester_alone: true
      rules:
        - when: ${{ args.priority == "urgent" }}
          approvers: [leads]
