C     Hazard: a callee sees the caller's COMMON under other names, one element further on.
      PROGRAM VIEWS
      COMMON /BLOCK/ A(400001)
      DO 10 I = 1, 400001
   10 A(I) = MOD(I, 17)
      DO 20 I = 1, 400000
   20 CALL STEP(I, A(I))
      PRINT *, A(2), A(200000), A(400001)
      END
      SUBROUTINE STEP(I, X)
      COMMON /BLOCK/ FIRST, REST(400000)
      REST(I) = REST(I)/3 + X/2
      END
