local TREASURES = { "ruby", "pearl", "potion" }
local GRAVES = { { 2, 7.5 }, { 11, 7.5 }, { 11, 1.5 }, { 2, 1.5 } }

on.verb("hermit", "talk", function(player)
  if facts.won == 1 then
    emit("hermit", "Rest now.")
  elseif player:take("crown") then
    facts.won = 1
    emit("hermit", "He will sleep. You have my thanks.")
  else
    emit("hermit", "The king walks. Forge a sword, and bring me his crown.")
  end
end)

-- A second sword comes out of the offcuts a little cheaper.
on.craft("sword", function(player)
  if player.skills.smithing > 1 then player:give("iron") end
end)

-- Taking the seal raises two skeletons for each player, and one more.
on.use("seal", function()
  facts.risen = 2 * #players() + 1
  emit("ossuary", "The bones stir.")
  for i = 1, facts.risen do
    local grave = GRAVES[i % #GRAVES + 1]
    spawn_enemy("skeleton", "ossuary", grave[1], grave[2])
    wait(1)
  end
end)

on.death("skeleton", function()
  facts.laid = facts.laid + 1
end)

-- Whoever has the seal opens the arch for all.
can.use("way.throne", function(player)
  if facts.laid < facts.risen then return false, "Not while the dead walk." end
  return facts.unsealed == 1 or player:count("seal") > 0, "It needs the barrow seal."
end)

on.use("way.throne", function()
  if facts.unsealed == 0 then signal("tomb") end
  facts.unsealed = 1
end)

-- Each player has one turn at the urn.
can.use("urn", function(player)
  return player.facts.had_treasure == 0, "You have had your share."
end)

on.use("urn", function(player)
  player.facts.had_treasure = 1
  player:give(TREASURES[random(#TREASURES)])
end)

-- The king's second life is a wraith, which keeps its distance and shoots.
on.death("king", function(king)
  local x, y = king.x, king.y
  emit("king", "You cannot bury me twice.")
  wait(2)
  spawn_enemy("wraith", "throne", x, y)
end)
