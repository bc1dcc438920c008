# A garage has bays, and a bay has free times on a day. Its jobs are numbered, and listed newest first.
version: 1
roles:
  foremen: [http:user:frida]
apis:
  garage: {base_url: "https://garage.example.com"}
  locker: {base_url: "https://locker.example.com", auth: {type: user}}

x-bay: &bay {type: string, title: Bay}
x-visit: &visit
  type: object
  properties: {bay: *bay, day: {type: string, format: date}, note: {type: string}}
  required: [day]
x-job: &job
  type: object
  properties: {number: {type: integer}, words: {type: string}}

lookups:
  bay:
    tool: list_bays
    choose:
      items: ${{ body }}
      id: ${{ item.id }}
      label: ${{ item.name }} bay
      match: ${{ lower(item.name) == lower(args.bay) && !item.closed }}
    remember: 10m
  time:
    tool: list_times
    args: {bay: "${{ args.bay }}", day: "${{ args.day }}"}
    choose:
      items: ${{ body }}
      id: ${{ item.id }}
      label: ${{ item.at }}
      match: ${{ item.free }}
    refresh_on: [409]
  job:
    tool: list_jobs
    args: {words: "${{ args.words }}"}
    choose:
      items: ${{ body }}
      id: ${{ item.id }}
      label: "#${{ item.number }} ${{ item.title }}"
      match: ${{ item.number == args.number }}
    remember: 10m

tools:
  list_bays:
    description: List the bays.
    request: {api: garage, method: GET, path: /bays}
    response: {show: [name], max_items: 2}

  bay_tools:
    description: Show the tools in a bay.
    hints: [does it have a lift]
    input: {type: object, properties: {bay: *bay}}
    needs: {bay: {use: bay}}
    request: {api: garage, method: GET, path: "/bays/${{ needs.bay.id }}/tools"}

  list_times:
    description: List a bay's free times.
    input: *visit
    needs: {bay: {use: bay}}
    request: {api: garage, method: GET, path: "/bays/${{ needs.bay.id }}/times", query: {day: "${{ args.day }}"}}

  reserve:
    description: Reserve a time.
    input: *visit
    needs: {time: {use: time}}
    request: {api: garage, method: POST, path: "/times/${{ needs.time.id }}/reservations", body: {note: "${{ args.note }}"}}

  service:
    description: Have a van serviced.
    input: *visit
    needs: {time: {use: time}}
    request: {api: garage, method: POST, path: "/times/${{ needs.time.id }}/services"}
    approval:
      summary: Service at ${{ needs.time.at }}
      fields: {Fee: "${{ needs.time.fee }} EUR"}
      rules: [{approvers: [foremen]}]

  shut_bay:
    description: Shut a bay by its name.
    input: {type: object, properties: {bay: *bay}, required: [bay]}
    needs: {bay: {use: bay}}
    request: {api: garage, method: DELETE, path: "/bays/${{ needs.bay.id }}"}

  list_jobs:
    description: Browse or search the jobs.
    input: {type: object, properties: {words: {type: string}}}
    request: {api: garage, method: GET, path: /jobs, query: {q: "${{ args.words }}"}}
    next: {tool: show_job, lookup: job}

  overdue_jobs:
    description: List the jobs that are overdue.
    request: {api: garage, method: GET, path: /overdue}
    next: {tool: show_job, lookup: job}

  show_job:
    description: Show a job.
    input: *job
    needs: {job: {use: job}}
    request: {api: garage, method: GET, path: "/jobs/${{ needs.job.number }}"}

  finish_job:
    description: Finish a job.
    input: *job
    needs: {job: {use: job}}
    request: {api: garage, method: POST, path: "/jobs/${{ needs.job.number }}/finish"}

  finish_jobs:
    description: Finish several jobs together.
    needs:
      jobs:
        tool: list_jobs
        choose: {items: "${{ body }}", id: "${{ item.id }}", label: "#${{ item.number }} ${{ item.title }}", many: 5}
    request: {api: garage, method: POST, path: /finished, body: {numbers: "${{ map(needs.jobs, #.number) }}"}}

  discount:
    description: Take an amount off a job's bill.
    input: {type: object, properties: {amount: {type: number}}, required: [amount]}
    needs:
      job:
        tool: list_jobs
        choose:
          items: ${{ body }}
          id: ${{ item.id }}
          label: ${{ item.title }}, ${{ item.bill }} EUR
          match: ${{ item.bill >= args.amount }}
    request: {api: garage, method: POST, path: "/jobs/${{ needs.job.number }}/discounts", body: {amount: "${{ args.amount }}"}}

  my_keys:
    description: List the keys in my locker.
    request: {api: locker, method: GET, path: /keys}

  empty_locker:
    description: Empty my locker.
    request: {api: locker, method: POST, path: /empty}

  lend_key:
    description: Lend a key.
    needs:
      key:
        tool: my_keys
        choose: {items: "${{ body }}", id: "${{ item.id }}", label: "${{ item.name }}"}
    request: {api: garage, method: POST, path: "/loans/${{ needs.key.id }}"}
    approval: {summary: Lend a key}
