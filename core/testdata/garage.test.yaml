api:
  - request: GET /bays
    body:
      - {id: 1, name: North, closed: false}
      - {id: 2, name: South, closed: false}
      - {id: 3, name: East, closed: true}
      - {id: 4, name: West, closed: true}
      - {id: 5, name: Yard, closed: true}
  - request: GET /bays/1/times
    body: [{id: 11, at: "08:00", fee: 30, free: true}, {id: 12, at: "13:30", fee: 45, free: true}]
  - request: GET /bays/2/times
    body: [{id: 21, at: "17:00", fee: 60, free: true}]
  - {request: GET /bays/1/tools, body: [{name: Lift}]}
  - {request: GET /bays/2/tools, body: [{name: Pit}]}
  - request: GET /jobs
    body:
      - {id: 93, number: 3, title: Brakes, bill: 200}
      - {id: 97, number: 7, title: Clutch, bill: 40}
      - {id: 91, number: 1, title: Brake light, bill: 10}
  - request: GET /jobs?q=brake
    body: [{id: 93, number: 3, title: Brakes}, {id: 91, number: 1, title: Brake light}]
  - {request: GET /jobs/1, body: {title: Brake light}}

conversations:
  - name: a remembered pick is said at the next menu, and cancelling forgets it
    steps:
      - run: bay_tools
      - pick: North
      - &reserve {run: reserve, args: {day: 2030-02-04, note: Van}, expect: {options: ["08:00", "13:30"], says: Using North bay}}
      - {say: cancel, expect: {status: cancelled}}
      - {run: bay_tools, expect: {status: needs_selection}}

  - name: withdrawing a card forgets its picks
    steps:
      - {run: reserve, args: {day: 2030-02-04}}
      - pick: South
      - press: withdraw
      - {run: bay_tools, expect: {status: needs_selection}}

  - name: an only option is said, and a named one is not
    api: [{request: GET /bays, body: [{id: 1, name: North, closed: false}]}]
    steps:
      - {run: bay_tools, expect: {says: [Lift, "North bay, the only bay"]}}
      - {run: bay_tools, args: {bay: north}, expect: {never_says: Using}}

  - name: a private pick is said, but named neither in the open nor beside a summary
    api: [{request: GET /keys, body: [{id: 5, name: Safe}]}]
    steps:
      - connect: locker
      - {run: lend_key, expect: {says: I picked the key, never_says: Safe, card: {request: POST /loans/5}}}

  - name: every pick is on the card, with or without a summary
    steps:
      - &north {run: reserve, args: {bay: North, day: 2030-02-04, note: Van}}
      - {pick: "08:00", expect: {card: {fields: {Bay: North bay, Time: "08:00"}}}}
      - &service {run: service, args: {bay: North, day: 2030-02-04, note: Leaks oil}}
      - {pick: "08:00", expect: {says: Leaks oil, never_says: "Time: ", card: {fields: {Bay: North bay, Fee: 30 EUR}}}}
      - {as: frida, press: approve, api: [{request: POST /times/11/services}], expect: {write: {}}}

  - name: a time that is taken at the click gives a menu, even of one
    steps:
      - *north
      - pick: "08:00"
      - wait: 2m
      - press: approve
        api: &taken [{request: GET /bays/1/times, body: [{id: 11, at: "08:00", free: false}, {id: 12, at: "13:30", fee: 45, free: true}]}]
        expect: {error: stale, options: ["13:30"], card: {state: superseded}}
      - {say: "13:30", expect: &later {card: {state: pending, request: POST /times/12/reservations, body: {note: Van}}}}

  - name: so does one that is taken while its menu is on show
    steps:
      - *north
      - wait: 2m
      - {pick: "08:00", api: *taken, expect: {options: ["13:30"], says: no longer listed}}

  - name: a write that is refused gives a menu, and is sent once more at most
    api: [{request: POST /times/11/reservations, status: 409}, {request: POST /times/12/reservations}]
    steps:
      - *north
      - pick: "08:00"
      - {press: approve, api: *taken, expect: {error: api_error, write: {}, options: ["13:30"]}}
      - {pick: "13:30", expect: *later}
      - {press: retry, card: 1, expect: {error: stale}}
      - {press: approve, card: 2, expect: {status: completed, write: {request: POST /times/12/reservations}}}

  - name: an approver who finds it taken gets no menu, and the requester does
    steps:
      - *service
      - pick: "08:00"
      - wait: 2m
      - {as: frida, press: approve, api: *taken, expect: {error: stale, options: []}}
      - {as: you, say: "13:30", expect: {card: {request: POST /times/12/services, waiting: 1 from foremen}}}

  - name: with no time left that day, another day goes on
    steps:
      - *north
      - pick: "08:00"
      - wait: 2m
      - {press: approve, api: [{request: "GET /bays/1/times?day=2030-02-04", body: []}], expect: {error: stale, says: another value for Bay or Day}}
      - {say: "2030-02-05", expect: {options: ["08:00", "13:30"]}}
      - {pick: "13:30", expect: *later}

  - name: an empty lookup takes a bare value for the field that it fits
    api: [{request: GET /bays/1/times, body: []}]
    steps:
      - {run: reserve, args: {bay: North, day: 2030-02-04, note: Van}, expect: {error: not_found, says: Bay or Day}}
      - {say: "what about tomorrow?", expect: {error: not_found, reads: ["GET /bays/1/times?day=2030-01-02"]}}
      - {say: not 2030-02-06, expect: {status: replied, reads: []}}
      - {say: try South, expect: {card: {request: POST /times/21/reservations, body: {note: Van}}}}

  - name: a name that matches nothing offers what the rest of the match allows
    steps:
      - {run: reserve, args: {bay: Suoth, day: 2030-02-04, note: Van}, expect: {error: not_found, says: 2. South bay, options: [North bay, South bay]}}
      - {search: south, expect: {options: [South bay]}}
      - {pick: South, expect: {never_says: Suoth, card: {request: POST /times/21/reservations, arguments: {bay: South}}}}
      - {run: shut_bay, args: {bay: Nroth}, expect: {error: not_found}}
      - say: North
      - {press: approve, api: [{request: DELETE /bays/1}], expect: {write: {request: DELETE /bays/1}}}
      - {run: finish_job, args: {number: 8}, expect: {error: not_found}}
      - {pick: Clutch, expect: {card: {request: POST /jobs/7/finish}}}

  - name: a pick never changes an amount, nor lifts a filter
    steps:
      - {run: discount, args: {amount: 500}, expect: {error: not_found, options: []}}
      - {say: "50", expect: {card: {request: POST /jobs/3/discounts, body: {amount: 50}}}}
      - run: reserve
        args: {bay: North, day: 2030-02-04}
        api: [{request: GET /bays/1/times, body: [{id: 11, at: "08:00", free: false}]}]
        expect: {error: not_found, options: []}

  - name: a side question uses the picks so far
    steps:
      - {run: reserve, args: {day: 2030-02-04, note: Van}}
      - pick: North
      - {say: "does it have a lift?", expect: {says: [Lift, Using North bay]}}
      - {say: "13:30", expect: *later}

  - name: a searched record is the same pick in the whole list, but a namesake's id is not
    steps:
      - {run: list_jobs, args: {words: brake}}
      - pick: light
      - {run: finish_job, expect: {card: {request: POST /jobs/1/finish}}}
      - run: finish_job
        args: {words: tyre}
        api: [{request: "GET /jobs?q=tyre", body: [{id: 91, number: 5, title: Tyres}, {id: 92, number: 6, title: Spare tyre}]}]
        expect: {status: needs_selection}

  - name: two reads of the same records share one pick
    api: [{request: GET /overdue, body: {jobs: [{id: 91, title: Brake light}, {id: 97, title: Clutch}]}}]
    steps:
      - {run: overdue_jobs, expect: {status: completed, options: ["#1 Brake light", "#7 Clutch"]}}
      - {pick: light, expect: {status: completed, reads: [GET /jobs/1]}}
      - {run: finish_job, expect: {card: {request: POST /jobs/1/finish}}}

  - name: a pick is corrected in words
    steps:
      - *north
      - pick: "08:00"
      - {say: not 13:30, expect: &unchanged {card: {number: 1, state: pending}}}
      - {say: 13:30 not possible, expect: *unchanged}
      - {say: 13:30 geht nicht, expect: *unchanged}
      - {say: "don't make it 13:30", expect: *unchanged}
      - {say: "is 13:30 better?", expect: *unchanged}
      - {say: 13:30 instead of 08:00, expect: *later}
      - {say: "nein, lieber um 08:00", expect: &earlier {card: {request: POST /times/11/reservations}}}
      - {say: "ليس 08:00 بل ١٣:٣٠", expect: *later}
      - {say: South instead, expect: {card: {request: POST /times/21/reservations, body: {note: Van}, fields: {Bay: South bay}}}}
      - {run: bay_tools, expect: {says: Pit}}
      - {say: "sorry, I meant North", expect: {card: {number: 5, state: superseded}, options: ["08:00", "13:30"]}}

  - name: so is one of a request in progress, and of a result
    steps:
      - run: bay_tools
      - pick: South
      - {say: North instead, expect: {says: Lift}}
      - *reserve
      - {say: actually the South bay, expect: {card: {request: POST /times/21/reservations}}}

  - name: an amount in a label corrects no pick
    steps:
      - {run: discount, args: {amount: 5}}
      - pick: Brakes
      - {say: make it 40 EUR, expect: {never_says: /jobs/7}}
      - {say: 40 instead, expect: {never_says: /jobs/7}}
      - {say: the clutch instead, expect: {card: {request: POST /jobs/7/discounts}}}

  - name: a model corrects a pick by a change that changes nothing
    steps:
      - *north
      - pick: "08:00"
      - {say: anything but 13:30, model: [{call: Amend}], expect: *unchanged}
      - {say: my mistake - we need the later time at 13:30, model: [{call: Amend, args: {note: Van}}], expect: *later}
      - {say: 08:00 instead, model: [{text: I cannot change that.}], expect: *earlier}

  - name: a number never picks another record than the one that has it
    steps:
      - run: finish_job
      - {say: "1", expect: &asked {status: needs_selection, says: ['"#1 Brake light"', '"#3 Brakes"']}}
      - {say: "١", expect: *asked}
      - {say: number 1, expect: *asked}
      - {say: "#2", expect: {status: needs_selection, says: "#2 names no"}}
      - {say: "#1", expect: {card: {request: POST /jobs/1/finish}}}
      - {say: "#7 instead", expect: &clutch {card: {request: POST /jobs/7/finish}}}
      - say: back
      - {say: option 1, expect: &brakes {card: {request: POST /jobs/3/finish}}}
      - say: back
      - {say: "2", expect: *clutch}
      - say: back
      - {say: "number: 3", expect: *brakes}

  - name: nor does one in a list
    steps:
      - run: finish_jobs
      - {say: "1, 2", expect: *asked}
      - {say: "#1, 7", expect: {card: {body: {numbers: [7, 1]}}}}
      - say: back
      - {say: options 1-2, expect: {card: {body: {numbers: [3, 7]}}}}

  - name: nor one that a model took for a position
    steps:
      - run: finish_job
      - {say: go ahead with job 1, model: [{call: Choose, args: {option: 1}}], expect: *asked}

  - name: a question about the card is answered without a model
    steps:
      - *service
      - pick: "13:30"
      - {say: "how much will that cost?", expect: &readOut {status: replied, says: [Service at 13:30, 45 EUR, North bay, foremen]}}
      - {say: which time was that, expect: *readOut}
      - {say: "كم السعر؟", expect: *readOut}
      - {say: "does it have a lift?", expect: {says: Lift}}

  - name: and with one
    steps:
      - *service
      - pick: "13:30"
      - {say: "how much?", model: [{text: 45 EUR.}], expect: {model_sees: [Service at 13:30, "Fee: 45 EUR", North bay]}}

  - name: a long result goes on page by page, and can be had as a file
    steps:
      - {say: more, expect: {says: no list}}
      - {run: list_bays, expect: {says: [South, Say "more"], never_says: Showing 3}}
      - {say: more, expect: {says: [3. East, 4. West, 3 to 4 of 5], never_says: [South, Yard], reads: []}}
      - wait: 10m
      - {say: mehr, expect: {says: 5. Yard, never_says: [West, Say "more"], reads: [GET /bays]}}
      - {say: csv, expect: {says: list_bays.csv holds 5 results}}
      - {say: more, expect: {says: no more}}
      - {run: bay_tools, args: {bay: North}}
      - {say: more, expect: {says: no list}}

  - name: with no model, a correction changes the one value that it fits
    api: [{request: GET /bays/1/times, body: [{id: 11, at: "08:00", fee: 30, free: true}]}]
    steps:
      - {run: reserve, args: {bay: North, day: 2030-02-04, note: Van}}
      - {say: not 2030-02-05, expect: {card: {arguments: {bay: North, day: 2030-02-04, note: Van}}}}
      - {say: lieber übermorgen, expect: {card: {arguments: {bay: North, day: 2030-01-03, note: Van}}}}
      - {say: "no, tomorrow", expect: {card: {arguments: {bay: North, day: 2030-01-02, note: Van}}}}
      - {say: offen, expect: {says: You asked for (1)}}

  - name: after a write's token is refused, a typed one reaches no model
    api: [{request: POST /empty, status: 401}]
    steps:
      - connect: locker
      - {say: empty it, model: [{call: empty_locker}]}
      - {press: approve, expect: {write: {}, error: not_connected}}
      - {say: here it is lk_8Hq2Vn5Rt7Yc3Wd9, expect: {error: invalid_input}}
      - {connect: locker, expect: {card: {number: 2, state: pending}}}
