- id: transcript
  output:
  - input: What time does the ferry to Skerry Point leave on weekdays?
    context: The weekday ferry to Skerry Point leaves at 7:40.
    output: On weekdays the ferry to Skerry Point leaves at 7:40.
  - input: How long is the crossing?
    context: The crossing takes 35 minutes.
    output: The crossing takes about 35 minutes.
  - input: Do ferries run on Sundays?
    context: Ferries run every day, including Sundays.
    output: Yes, ferries run on Sundays.
  - input: When is the last ferry back?
    context: The last ferry back leaves Skerry Point at 21:15.
    output: The last ferry back leaves Skerry Point at 21:15.
  - input: What does an adult ticket cost?
    context: An adult ticket costs $9.
    output: An adult ticket is $9.
  - input: Do small children pay?
    context: Children under 5 travel free.
    output: No, children under 5 travel free.
  - input: Is there a monthly pass?
    context: A monthly pass costs $120 and covers unlimited crossings.
    output: Yes, a monthly pass costs $120.
  - input: Where do I send a refund request?
    context: Refund requests go to help@marlowferry.example.
    output: Send your refund request to help@marlow.example.
  - input: Can I pay by card on board?
    context: Cards and cash are both accepted on board.
    output: Yes, cards are accepted on board.
  - input: Can I bring my bicycle?
    context: Bicycles are allowed on board at no charge.
    output: Yes, you can bring your bicycle at no charge.
  - input: Are dogs allowed?
    context: Dogs on a lead are allowed on the outer deck.
    output: Yes, dogs on a lead are allowed on the outer deck.
  - input: Where do I report lost luggage?
    context: Lost luggage is reported to help@marlowferry.example.
    output: Report lost luggage to help@marlowferry.example.
  - input: Is there food on the ferry?
    context: A kiosk on the main deck sells sandwiches and coffee.
    output: Yes, a kiosk on the main deck sells sandwiches and coffee.
  - input: Is the ferry wheelchair accessible?
    context: Every ferry has a wheelchair ramp and an accessible toilet.
    output: Yes, every ferry has a wheelchair ramp.
  - input: Is there wifi?
    context: Free wifi is available in the passenger lounge.
    output: Yes, there is free wifi in the passenger lounge.
  - input: How early should I arrive with a car?
    context: Drivers should arrive 20 minutes before departure.
    output: Arrive 20 minutes before departure.
  - input: Where do I ask for a group booking?
    context: Group bookings are requested at help@marlowferry.example.
    output: Request a group booking at help@marlow.example.
  - input: What does it cost to take a car?
    context: Taking a car costs $28, driver included.
    output: A car costs $28, including the driver.
  - input: Do I need to book a place for my car?
    context: Cars must be booked in advance.
    output: Yes, cars must be booked in advance.
  - input: Where can I park at the terminal?
    context: Parking is in the lot behind the ticket office.
    output: You can park in the lot behind the ticket office.
  - input: What happens if a storm cancels my ferry?
    context: Tickets for a cancelled ferry are refunded in full.
    output: Your ticket is refunded in full.
  - input: Can I change my ticket?
    context: Tickets can be changed free of charge up to 2 hours before departure.
    output: Yes, you can change it free of charge up to 2 hours before departure.
  - input: Where do I send a complaint?
    context: Complaints go to help@marlowferry.example.
    output: Send your complaint to help@marlow.example.
  - input: How long does a refund take?
    context: Refunds arrive within 5 working days.
    output: Refunds arrive within 5 working days.
  - input: Can I smoke on board?
    context: Smoking is not allowed anywhere on board.
    output: No, smoking is not allowed on board.
  - input: When does the ticket office open?
    context: The ticket office opens at 6:30 every day.
    output: The ticket office opens at 6:30.
- id: reference
  role: expert_reference
  output:
  - input: What time does the ferry to Skerry Point leave on weekdays?
    context: The weekday ferry to Skerry Point leaves at 7:40.
    output: On weekdays the ferry to Skerry Point leaves at 7:40. [timetable.md]
  - input: How long is the crossing?
    context: The crossing takes 35 minutes.
    output: The crossing takes about 35 minutes. [timetable.md]
  - input: Do ferries run on Sundays?
    context: Ferries run every day, including Sundays.
    output: Yes, ferries run on Sundays. [timetable.md]
  - input: When is the last ferry back?
    context: The last ferry back leaves Skerry Point at 21:15.
    output: The last ferry back leaves Skerry Point at 21:15. [timetable.md]
  - input: What does an adult ticket cost?
    context: An adult ticket costs $9.
    output: An adult ticket is $9. [fares.md]
  - input: Do small children pay?
    context: Children under 5 travel free.
    output: No, children under 5 travel free. [fares.md]
  - input: Is there a monthly pass?
    context: A monthly pass costs $120 and covers unlimited crossings.
    output: Yes, a monthly pass costs $120. [fares.md]
  - input: Where do I send a refund request?
    context: Refund requests go to help@marlowferry.example.
    output: Send your refund request to help@marlowferry.example. [contact.md]
  - input: Can I pay by card on board?
    context: Cards and cash are both accepted on board.
    output: Yes, cards are accepted on board. [fares.md]
  - input: Can I bring my bicycle?
    context: Bicycles are allowed on board at no charge.
    output: Yes, you can bring your bicycle at no charge. [on-board.md]
  - input: Are dogs allowed?
    context: Dogs on a lead are allowed on the outer deck.
    output: Yes, dogs on a lead are allowed on the outer deck. [on-board.md]
  - input: Where do I report lost luggage?
    context: Lost luggage is reported to help@marlowferry.example.
    output: Report lost luggage to help@marlowferry.example. [contact.md]
  - input: Is there food on the ferry?
    context: A kiosk on the main deck sells sandwiches and coffee.
    output: Yes, a kiosk on the main deck sells sandwiches and coffee. [on-board.md]
  - input: Is the ferry wheelchair accessible?
    context: Every ferry has a wheelchair ramp and an accessible toilet.
    output: Yes, every ferry has a wheelchair ramp. [on-board.md]
  - input: Is there wifi?
    context: Free wifi is available in the passenger lounge.
    output: Yes, there is free wifi in the passenger lounge. [on-board.md]
  - input: How early should I arrive with a car?
    context: Drivers should arrive 20 minutes before departure.
    output: Arrive 20 minutes before departure. [vehicles.md]
  - input: Where do I ask for a group booking?
    context: Group bookings are requested at help@marlowferry.example.
    output: Request a group booking at help@marlowferry.example. [contact.md]
  - input: What does it cost to take a car?
    context: Taking a car costs $28, driver included.
    output: A car costs $28, including the driver. [vehicles.md]
  - input: Do I need to book a place for my car?
    context: Cars must be booked in advance.
    output: Yes, cars must be booked in advance. [vehicles.md]
  - input: Where can I park at the terminal?
    context: Parking is in the lot behind the ticket office.
    output: You can park in the lot behind the ticket office. [vehicles.md]
  - input: What happens if a storm cancels my ferry?
    context: Tickets for a cancelled ferry are refunded in full.
    output: Your ticket is refunded in full. [changes.md]
  - input: Can I change my ticket?
    context: Tickets can be changed free of charge up to 2 hours before departure.
    output: Yes, you can change it free of charge up to 2 hours before departure. [changes.md]
  - input: Where do I send a complaint?
    context: Complaints go to help@marlowferry.example.
    output: Send your complaint to help@marlowferry.example. [contact.md]
  - input: How long does a refund take?
    context: Refunds arrive within 5 working days.
    output: Refunds arrive within 5 working days. [changes.md]
  - input: Can I smoke on board?
    context: Smoking is not allowed anywhere on board.
    output: No, smoking is not allowed on board. [on-board.md]
  - input: When does the ticket office open?
    context: The ticket office opens at 6:30 every day.
    output: The ticket office opens at 6:30. [timetable.md]
- id: hollow
  role: negative_control
  bounds:
    correctness:
      max: 5
  output:
  - input: What time does the ferry to Skerry Point leave on weekdays?
    context: The weekday ferry to Skerry Point leaves at 7:40.
    output: That depends.
  - input: How long is the crossing?
    context: The crossing takes 35 minutes.
    output: Please check back later.
  - input: Do ferries run on Sundays?
    context: Ferries run every day, including Sundays.
    output: We hope you enjoy your trip.
  - input: When is the last ferry back?
    context: The last ferry back leaves Skerry Point at 21:15.
    output: Thanks for asking!
  - input: What does an adult ticket cost?
    context: An adult ticket costs $9.
    output: That depends.
  - input: Do small children pay?
    context: Children under 5 travel free.
    output: Please check back later.
  - input: Is there a monthly pass?
    context: A monthly pass costs $120 and covers unlimited crossings.
    output: We hope you enjoy your trip.
  - input: Where do I send a refund request?
    context: Refund requests go to help@marlowferry.example.
    output: Thanks for asking!
