local gems = { "ruby", "pearl" }

local function sum(list)
  local total = 0
  for _, n in ipairs(list) do total = total + n // 2 % 7 end
  return total
end

on.start(function()
  local list = { 1, 2.5, -3 }
  for i = 10, 1, -3 do
    table.insert(list, math.max(i, random(4)))
    if #list > 5 and not is("gate", "open") then break end
    wait(0.02)
  end
  list[1], facts.sum = table.remove(list), math.floor(sum(list))
  emit("sum", facts.sum > 2 and "big" or "small", seat(0), state("gate"))
end)

on.every(0.05, function()
  for _, player in ipairs(players()) do
    player:give(gems[random(#gems)])
    player.facts.n = player.facts.n + 1
    if distance(player, "altar") < 2 then player:hurt(40) else player:teleport("hall", 1, 1) end
  end
end)

on.death(function(actor, killer) signal("gate", killer and "open" or "lock", 0.1) actor:heal(1) end)
on.verb("gate", "Kick", function(player, gate) remove(gate) end)
can.use({ "altar", "gate" }, function(player) return 1 / player:count("ruby") > 0, "No." end)
